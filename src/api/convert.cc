#include <filesystem>
#include "api/tools.h"
#include "io/files/text_output.h"
#include "io/tables/converter.h"
#include "io/tables/joiner.h"
#include "io/tables/output_kind.h"
#include "io/tables/reader.h"
#include "io/text/record_files.h"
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

}  // namespace

void convert_files(const FileJob& job, std::optional<Format> target) {
  const std::vector<std::string> files = list_inputs(job.paths);
  require_distinct(job.output, files);
  const bool is_text = !target || target == Format::kTokens;
  if (!is_text) {
    require_replaceable(job.output,
                        target == Format::kMalt ? OutputKind::kAnyTable : OutputKind::kTable,
                        job.force);
  }
  TextOutput output(job.output, Audience(files, job.output));
  const bool has_words =
      target ? convert_to_format(files, job.format, *target, output)
             : convert_to_text({files, {.given = job.format, .warn = print_warning}}, output);
  if (!has_words) require_input_was_meant(job.output, files, job.force);
  if (is_text) require_replaceable_text(job.output, output.start(), job.force);
  output.commit();
}

void convert_to_records(const FileJob& job, Target target) {
  const std::vector<std::string> files = list_inputs(job.paths);
  require_distinct(job.output, files);
  require_replaceable_records(job.output, target, job.force);
  TextOutput output(job.output, Audience(files, job.output));
  TextReader reader(files, {.given = job.format, .heads = Heads::kPartial, .warn = print_warning});
  DocumentWriter writer(target, "");
  std::string text;
  std::string file;
  for (TextSentence sentence; reader.next_with_words(sentence);) {
    const Opening opening =
        opening_of(sentence, std::exchange(file, sentence.file) != sentence.file);
    if (opening.document) writer.open_document(*opening.document, text);
    std::string draft;
    draft_records(sentence, target, draft);
    writer.add_sentence(draft, opening.starts_paragraph, text);
    output.write_if_large(text);
  }
  writer.finish(text);
  output.write(text);
  if (file.empty()) require_input_was_meant(job.output, files, job.force);
  output.commit();
}

}  // namespace arcmix
