#include <filesystem>

#include "cli/command.h"
#include "corpus/converter.h"
#include "corpus/reader.h"
#include "corpus/text_output.h"
#include "corpus/text_rebuilder.h"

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

/// The formats, and then `text`.
std::vector<std::string_view> target_names() {
  std::vector<std::string_view> names(kFormatNames.begin(), kFormatNames.end());
  names.push_back(kRawTextNames[index_of(RawText::kParagraphs)]);
  return names;
}

void convert_to_text(TextReader reader, TextOutput& output) {
  TextRebuilder rebuilder;
  std::string text;
  bool has_words = false;
  for (TextSentence sentence; reader.next_with_words(sentence); has_words = true) {
    rebuilder.add(sentence, text);
    output.write_if_large(text);
  }
  rebuilder.finish(text);
  output.write(text);
  output.commit();
  if (has_words && !rebuilder.saw_spacing()) {
    print_warning("the input does not show its spacing, so a space follows every word");
  }
}

ExitStatus run_convert(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  const std::string target = arguments.required("to");
  const size_t number = Arguments::index_in(target_names(), "to", target);
  const GivenFormat given = arguments.format();
  const std::vector<std::string> files = list_inputs(arguments.paths());
  require_distinct(arguments.text("output", "-"), files);
  if (number == kFormatNames.size()) {
    TextOutput output(arguments.text("output", "-"));
    convert_to_text({files, {.given = given}}, output);
    return kSuccess;
  }
  Converter converter(static_cast<Format>(number), may_be_mixed(files, given));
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
  return {
      "convert",
      "Convert a treebank to another format",
      "--to NAME [OPTIONS] [PATH...]",
      "It says what the target format cannot hold. `text` is the text that the treebank came from, "
      "with a blank line between paragraphs. With no PATH it reads standard input.",
      "arcmix convert --to malt --output train.tab train.conllu",
      {{"to", "NAME", list_names(target_names())},
       output_option(),
       format_option(),
       columns_option()},
      true,
      run_convert};
}

}  // namespace arcmix
