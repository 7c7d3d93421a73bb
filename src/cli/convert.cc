#include <filesystem>

#include "cli/command.h"
#include "io/tables/converter.h"
#include "io/tables/joiner.h"
#include "io/files/output_kind.h"
#include "io/tables/reader.h"
#include "io/files/text_output.h"
#include "io/text/text_rebuilder.h"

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

/// Returns whether there were any words.
bool convert_to_text(TextReader reader, TextOutput& output) {
  TextRebuilder rebuilder;
  std::string text;
  bool has_words = false;
  for (TextSentence sentence; reader.next_with_words(sentence); has_words = true) {
    rebuilder.add(sentence, text);
    output.write_if_large(text);
  }
  rebuilder.finish(text);
  output.write(text);
  if (has_words && !rebuilder.saw_spacing()) {
    print_warning("the input does not show its spacing, so a space follows every word");
  }
  return has_words;
}

bool convert_to_format(const std::vector<std::string>& files, const GivenFormat& given,
                       Format target, TextOutput& output) {
  Converter converter(target, may_be_mixed(files, given));
  TextReader reader(files, {.given = given, .heads = Heads::kTreeIfAny, .warn = print_warning});
  const bool joins = target == Format::kConllU && files.size() > 1;
  Joiner joiner;
  std::string text;
  std::string last_file;
  bool has_words = false;
  for (TextSentence sentence; reader.next(sentence);) {
    std::string lines;
    converter.convert(sentence, joins ? lines : text);
    if (joins) {
      joiner.add(std::move(lines), std::exchange(last_file, sentence.file) != sentence.file, text);
    }
    has_words = has_words || !sentence.tokens.empty();
    output.write_if_large(text);
  }
  joiner.finish(text);
  output.write(text);
  converter.report_losses(print_warning);
  return has_words;
}

ExitStatus run_convert(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  const size_t target = Arguments::index_in(target_names(), "to", arguments.required("to"));
  const bool to_text = target == kFormatNames.size();
  const GivenFormat given = arguments.format();
  const std::vector<std::string> files = list_inputs(arguments.paths());
  const std::string path = arguments.text("output", "-");
  const bool force = arguments.has("force");
  require_distinct(path, files);
  if (to_text || target == index_of(Format::kTokens)) {
    require_replaceable(path, OutputKind::kText, force);
  } else {
    require_replaceable_table(path, arguments.paths(), given, force);
  }
  TextOutput output(path, Audience(files, path));
  const bool has_words =
      to_text ? convert_to_text({files, {.given = given, .warn = print_warning}}, output)
              : convert_to_format(files, given, static_cast<Format>(target), output);
  if (!has_words) require_input_was_meant(path, files, force);
  output.commit();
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
       force_option(),
       format_option(),
       columns_option()},
      true,
      run_convert};
}

}  // namespace arcmix
