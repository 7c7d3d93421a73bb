#include <filesystem>

#include "cli/command.h"
#include "corpus/converter.h"
#include "corpus/reader.h"
#include "corpus/text_output.h"

namespace arcmix {
namespace {

/// Whether the files may differ in their columns. A pipe cannot be looked at beforehand.
bool may_be_mixed(const std::vector<std::string>& files, const GivenFormat& given) {
  if (files.size() == 1) return false;
  std::shared_ptr<const Layout> first;
  for (const std::string& file : files) {
    if (!std::filesystem::is_regular_file(file) || file == "-") return true;
    TextSentence sentence;
    if (!TextReader({file}, {given}).next_with_words(sentence)) continue;
    const Layout& layout = *sentence.layout;
    if (!first) first = sentence.layout;
    if (layout.plan.names != first->plan.names || layout.columns != first->columns) return true;
  }
  return false;
}

ExitStatus run_convert(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  const std::string target = arguments.required("to");
  const auto format = static_cast<Format>(Arguments::index_in(kFormatNames, "to", target));
  const GivenFormat given = arguments.format();
  const std::vector<std::string> files = list_inputs(arguments.paths());
  require_distinct(arguments.text("output", "-"), files);
  Converter converter(format, may_be_mixed(files, given));
  TextReader reader(files, {.given = given, .heads = Heads::kTreeIfAny, .warn = print_warning});
  TextOutput output(arguments.text("output", "-"));
  std::string text;
  for (TextSentence sentence; reader.next(sentence);) {
    converter.convert(sentence, text);
    output.write_if_large(text);
  }
  output.write(text);
  output.commit();
  for (const auto& [what, count] : converter.losses()) {
    tell(fmt::format("warning: {} cannot hold {}: {} left out", target, what, count));
  }
  return kSuccess;
}

}  // namespace

Command convert_command() {
  return {"convert",
          "Convert a treebank to another format",
          "--to NAME [OPTIONS] [PATH...]",
          "It says what the target format cannot hold. With no PATH it reads standard input.",
          "arcmix convert --to malt --output train.tab train.conllu",
          {{"to", "NAME", list_names(kFormatNames)},
           output_option(),
           format_option(),
           columns_option()},
          true,
          run_convert};
}

}  // namespace arcmix
