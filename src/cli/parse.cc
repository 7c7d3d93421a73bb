// `parse`, and `tag`, which is the same command stopping earlier.
#include "base/resources.h"
#include "base/thread_pool.h"
#include "cli/command.h"
#include "corpus/text_output.h"
#include "pipeline/annotator.h"

namespace arcmix {
namespace {

ExitStatus run_parse(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  const std::string model = arguments.required("model");
  const bool parse = command.name == "parse";
  const Task task{parse, arguments.has("retag") || !parse};
  const auto threads = arguments.number("threads", 1, kMostThreads).value_or(usable_cores());
  TextReader reader(arguments.paths(), {arguments.format()});
  require_distinct(arguments.text("output"), {model});
  require_distinct(arguments.text("output"), list_files(arguments.paths()));

  const std::unique_ptr<const Pipeline> pipeline = Pipeline::load(File::open(model));
  require_stages(pipeline->spec(), task, model);
  TextOutput output(arguments.text("output", "-"));
  annotate_stream(
      *pipeline, task, reader, threads, [&](std::string_view text) { output.write(text); },
      [](std::string_view warning) { tell(fmt::format("warning: {}", warning)); });
  output.commit();
  return kSuccess;
}

std::vector<Option> common_options() {
  return {{"model", "FILE", "a model from `arcmix train`"},
          output_option(),
          format_option(),
          {"threads", "N", "the output is the same for any number (default: the cores given)"}};
}

}  // namespace

Command parse_command() {
  std::vector<Option> options = common_options();
  options.push_back({"retag", "", "replace the input's tags with the model's own"});
  return {"parse",
          "Parse sentences with a model",
          "--model FILE [OPTIONS] [PATH...]",
          "The output has the input's format, with heads and labels filled in and all else "
          "untouched. A model with a tagger tags words that have no tags. `--format tokens` reads "
          "a sentence a line and writes CoNLL-U. With no PATH it reads standard input.",
          "echo 'The ferry left at dawn .' | arcmix parse --model my.model --format tokens",
          options,
          true,
          run_parse};
}

Command tag_command() {
  return {"tag",
          "Tag sentences with a model",
          "--model FILE [OPTIONS] [PATH...]",
          "The model needs a tagger. Its tags and features replace any that the input has; all "
          "else stays untouched. With no PATH it reads standard input.",
          "arcmix tag --model my.model --output tagged.conllu words.conllu",
          common_options(),
          true,
          run_parse};
}

}  // namespace arcmix
