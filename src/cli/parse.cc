// `parse`, and `tag` and `tokenise`, which are the same command stopping earlier.
#include <filesystem>

#include "base/resources.h"
#include "base/thread_pool.h"
#include "cli/parse_request.h"
#include "io/files/output_kind.h"
#include "io/files/text_output.h"
#include "model/model_input.h"

namespace arcmix {
namespace {

/// Nothing if one is a pipe.
std::optional<uint64_t> total_bytes(const std::vector<std::string>& files) {
  uint64_t total = 0;
  for (const std::string& file : files) {
    std::error_code error;
    total += std::filesystem::file_size(file == "-" ? "/dev/stdin" : file, error);
    if (error) return std::nullopt;
  }
  return total;
}

ExitStatus run_parse(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  const ParseRequest request(command, arguments);
  if (arguments.has("output-dir")) {
    if (arguments.has("output")) fail<UsageError>("give --output or --output-dir, not both");
    return parse_collection(request, arguments.text("output-dir"));
  }
  const std::string output = arguments.text("output", "-");
  require_distinct(output, {request.model});
  const std::unique_ptr<const Pipeline> pipeline = request.load_pipeline(File::open(request.model));
  const std::vector<std::string> files = list_inputs(request.paths, request.sought(*pipeline));
  require_distinct(output, files);
  require_replaceable_table(output, request.paths, request.given, request.force);

  ParseProgress progress(total_bytes(files), "");
  TextReader reader(files, request.read_options(*pipeline, progress));
  TextOutput text(output, Audience(files, output));
  annotate_stream(
      *pipeline, request.task, reader, request.threads.value_or(usable_cores()),
      [&](std::string_view piece) { text.write(piece); }, progress.warner(),
      [&](Documents::Amount amount) { progress.advance(amount); });
  if (progress.words() == 0) require_input_was_meant(output, request.paths, request.force);
  text.commit();
  progress.finish();
  report_skipped(progress.skipped());
  return kSuccess;
}

Task task_of(const Command& command, const Arguments& arguments) {
  if (command.name == "tokenise") return {.parse = false, .retag = true, .only_split = true};
  if (command.name == "tag") return {.parse = false, .retag = true};
  return {.retag = arguments.has("retag"),
          .keep_arcs = arguments.has("keep-arcs"),
          .confidence = arguments.has("confidence")};
}

/// `tokenise` reads nothing but raw text, and the others may.
GivenFormat input_format(const Arguments& arguments, Task task) {
  if (task.only_split) {
    return arguments.choice<RawText>("format", kRawTextNames).value_or(RawText::kParagraphs);
  }
  std::vector<std::string_view> names(kRawTextNames.begin(), kRawTextNames.end());
  names.insert(names.begin(), kFormatNames.begin(), kFormatNames.end());
  const size_t number = arguments.choice<size_t>("format", names).value_or(0);
  if (number < kFormatNames.size()) return arguments.format();
  if (arguments.has("columns")) fail<UsageError>("--format {} has no --columns", names[number]);
  return static_cast<RawText>(number - kFormatNames.size());
}

constexpr std::string_view kRawTextHelp = "text (in paragraphs) or lines (a sentence on each)";

std::vector<Option> common_options() {
  return {{"model", "FILE", "a model from `arcmix train`"},
          output_option(),
          force_option(),
          {"output-dir", "DIR",
           "write an output for each file there, passing over those that are done; under mpirun "
           "the ranks share the files"},
          {"offsets", "", "for raw text, add each token's TokenRange=START:END in characters"},
          {"threads", "N", "the output is the same for any number (default: the cores given)"}};
}

std::vector<Option> annotating_options() {
  std::vector<Option> options = common_options();
  Option& format = options.emplace_back(format_option());
  format.help += fmt::format("; for a model from --raw-text also {}", kRawTextHelp);
  options.push_back(columns_option());
  options.push_back({"skip-invalid", "", "report bad sentences and pass them through as they are"});
  return options;
}

}  // namespace

ParseRequest::ParseRequest(const Command& command, const Arguments& arguments)
    : model(arguments.required("model")),
      paths(arguments.paths()),
      task(task_of(command, arguments)),
      given(input_format(arguments, task)),
      skip_invalid(arguments.has("skip-invalid")),
      offsets(arguments.has("offsets")),
      force(arguments.has("force")),
      threads(arguments.number("threads", 1, kMostThreads)) {}

std::unique_ptr<const Pipeline> ParseRequest::load_pipeline(const File& file) const {
  std::unique_ptr<const Pipeline> pipeline = Pipeline::load(file);
  if ((given.raw || offsets) && pipeline->splitter() == nullptr) {
    fail(
        "{}: this model has no tokeniser, which {} needs; train one with `arcmix train "
        "--raw-text`, or split the text into words and use --format tokens",
        model, given.raw ? "raw text" : "--offsets");
  }
  require_stages(pipeline->spec(), task, model);
  return pipeline;
}

Sought ParseRequest::sought(const Pipeline& pipeline) const {
  if (given.raw) return Sought::kRawText;
  return given.is_open() && pipeline.splitter() != nullptr ? Sought::kEither : Sought::kTreebanks;
}

ReadOptions ParseRequest::read_options(const Pipeline& pipeline, ParseProgress& progress) const {
  ReadOptions options{.given = given, .keep_bad_sentences = true};
  if (task.keep_arcs) options.heads = Heads::kToKeep;
  options.warn = progress.warner();
  options.splitter = pipeline.splitter();
  options.offsets = offsets;
  options.comment_token_lines = true;
  if (skip_invalid) {
    options.on_bad_sentence = [&progress](const auto& faults) { progress.skip(faults.front()); };
  }
  return options;
}

void report_skipped(uint64_t sentences) {
  if (sentences > 0) print_warning("skipped " + count_of(sentences, "invalid sentence"));
}

Command parse_command() {
  std::vector<Option> options = annotating_options();
  options.push_back(
      {"retag", "", "replace the input's tags with the model's own; those that it lacks become _"});
  options.push_back(
      {"keep-arcs", "", "keep each HEAD and DEPREL that is not _, and parse around them"});
  options.push_back(
      {"confidence", "", "add HeadProb and LabelProb to MISC, and # confidence to each sentence"});
  return {"parse",
          "Parse sentences with a model",
          "--model FILE [OPTIONS] [PATH...]",
          "The output has the input's format, with heads and labels filled in and all else "
          "untouched. A model with a tagger tags words that have no tags. Raw text, and "
          "`--format tokens` (split words, a sentence a line), give CoNLL-U. With no PATH it reads "
          "standard input.",
          "echo 'The ferry left at dawn .' | arcmix parse --model my.model --format tokens",
          options,
          true,
          run_parse};
}

Command tag_command() {
  return {"tag",
          "Tag sentences with a model",
          "--model FILE [OPTIONS] [PATH...]",
          "The model needs a tagger. Its tags and features replace all that the input has; all "
          "else stays untouched. With no PATH it reads standard input.",
          "arcmix tag --model my.model --output tagged.conllu words.conllu",
          annotating_options(),
          true,
          run_parse};
}

Command tokenise_command() {
  std::vector<Option> options = common_options();
  options.push_back({"format", "NAME", fmt::format("{} (default: text)", kRawTextHelp)});
  return {"tokenise",
          "Split raw text into sentences and words",
          "--model FILE [OPTIONS] [PATH...]",
          "The model must come from `arcmix train --raw-text`. The output is CoNLL-U without tags "
          "or trees. With no PATH it reads standard input. `tokenize` works too.",
          "arcmix tokenise --model my.model --offsets novel.txt",
          options,
          true,
          run_parse};
}

}  // namespace arcmix
