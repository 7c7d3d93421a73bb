#include "corpus/layout.h"

#include <map>

#include "base/error.h"
#include "corpus/columns.h"

namespace arcmix {
namespace {

constexpr std::array<std::string_view, 18> kUniversalTags{
    "ADJ", "ADP",  "ADV",  "AUX",   "CCONJ", "CONJ",  "DET", "INTJ", "NOUN",
    "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"};

/// The lines that cannot be comments. If all start with `#`, those that can be the word `#`.
std::vector<std::string_view> word_lines(const TextSentence& sentence) {
  std::vector<std::string_view> certain;
  std::vector<std::string_view> possible;
  for (size_t i = 0; i < sentence.line_count(); ++i) {
    const std::string_view line = sentence.line(i);
    if (trim(line).empty()) continue;
    if (!trim(line).starts_with('#')) certain.push_back(line);
    if (trim_end(line).find(' ') == std::string_view::npos) possible.push_back(line);
  }
  return certain.empty() ? possible : certain;
}

/// Whether the first column counts the words from 1.
bool has_ids(const std::vector<Columns>& rows) {
  uint32_t words = 0;
  return std::ranges::all_of(rows,
                             [&](const Columns& row) {
                               return is_range_or_empty_node(row[0]) ||
                                      parse_index(row[0]) == ++words;
                             }) &&
         words > 0;
}

/// The commonest width, so that one broken line is reported as such. The first wins a tie. Empty
/// cells at the ends of the lines count only if they make up a whole CoNLL table.
size_t usual_width(const std::vector<Columns>& rows) {
  constexpr size_t kWhole = column_plan(Format::kConllU).most_columns;
  const auto is_whole = [](const Columns& row) { return row.fills(kWhole); };
  const auto has_form = [](const Columns& row) { return !row[1].empty(); };
  if (std::ranges::all_of(rows, is_whole) && std::ranges::any_of(rows, has_form) && has_ids(rows) &&
      (rows.size() > 1 || rows[0].size() > column_plan(Format::kMalt).most_columns))
    return kWhole;
  std::map<size_t, size_t> counts;
  for (const Columns& row : rows) ++counts[row.size()];
  size_t usual = rows.front().size();
  for (const auto& [width, count] : counts) {
    if (count > counts[usual]) usual = width;
  }
  return usual;
}

bool has_heads_in(const std::vector<Columns>& rows, size_t column) {
  return std::ranges::all_of(rows, [&](const Columns& row) { return !!parse_index(row[column]); });
}

bool is_conllu(const TextSentence& sentence, const std::vector<Columns>& rows) {
  if (sentence.file.ends_with(".conllu") || sentence.file.ends_with(".conllu.gz")) return true;
  if (sentence.file.ends_with(".conllx") || sentence.file.ends_with(".conllx.gz")) return false;
  for (size_t i = 0; i < sentence.line_count(); ++i) {
    const std::string_view line = sentence.line(i);
    if (line.starts_with("# sent_id") || line.starts_with("# text =")) return true;
  }
  const auto only_in_conllu = [](const Columns& row) {
    return is_range_or_empty_node(row[0]) || row[9].find('=') != std::string_view::npos;
  };
  const auto universal = [](const Columns& row) {
    return std::ranges::find(kUniversalTags, row[3]) != kUniversalTags.end();
  };
  return std::ranges::any_of(rows, only_in_conllu) || std::ranges::all_of(rows, universal);
}

Format recognise_format(const TextSentence& sentence, const std::vector<Columns>& rows) {
  const size_t width = usual_width(rows);
  const auto has_id = [](const Columns& row) { return parse_index(row[0]).has_value(); };
  if (width <= column_plan(Format::kMalt).most_columns) {
    if (width == 1 || rows.size() == 1 || !has_ids(rows)) return Format::kMalt;
    fail(
        "{}: the first of the {} columns looks like an ID, but CoNLL has 6 or more and Malt-TAB "
        "has no ID; remove it, or use --format malt if these numbers are the words",
        sentence.place(), width);
  }
  if (width < column_plan(Format::kConllX).fewest_columns || std::ranges::none_of(rows, has_id)) {
    fail(
        "{}: cannot recognise the format from {} columns: Malt-TAB has 1 to 4, and CoNLL has an ID "
        "and 5 or more others; for a sentence a line, use --format tokens",
        sentence.place(), width);
  }
  if (width > 10) {
    if (has_heads_in(rows, 8) && parse_index(rows[0][9])) {
      fail("{}: this looks like CoNLL-2009, which arcmix does not read", sentence.place());
    }
    return Format::kConll08;
  }
  // A short CoNLL-2008 line has a lemma where CoNLL-X has a head or `_`.
  const auto lemma_for_head = [](const Columns& row) {
    return !row.value(6).empty() && !parse_index(row[6]);
  };
  const auto repeats_form = [](const Columns& row) { return row[1].starts_with(row[5]); };
  if (width >= 8 && lemma_for_head(rows[0]) && repeats_form(rows[0])) return Format::kConll08;
  return width == 10 && is_conllu(sentence, rows) ? Format::kConllU : Format::kConllX;
}

/// A table that a spreadsheet saved with commas or semicolons would otherwise pass for bare words.
void refuse_delimited_table(const TextSentence& sentence,
                            const std::vector<std::string_view>& lines) {
  for (const char delimiter : {',', ';', '|'}) {
    const auto is_row = [&](std::string_view line) {
      return std::ranges::count(line, delimiter) >= 2;
    };
    if (lines.size() < 2 || !std::ranges::all_of(lines, is_row)) continue;
    fail("{}: the columns are separated by '{}'; save the file with tabs between them",
         sentence.place(), delimiter);
  }
}

}  // namespace

Layout recognise_layout(const TextSentence& first, std::optional<Format> format) {
  constexpr size_t kEnoughLines = 500;
  std::vector<std::string_view> lines = word_lines(first);
  if (lines.empty()) return {format.value_or(Format::kConllU), true, 0};
  lines.resize(std::min(lines.size(), kEnoughLines));

  const auto has_tab = [](std::string_view line) { return trim_end(line).find('\t') != line.npos; };
  const auto has_space = [](std::string_view line) { return trim(line).find(' ') != line.npos; };
  bool tab_separated = std::ranges::any_of(lines, has_tab);
  if (!tab_separated && !format) refuse_delimited_table(first, lines);
  // One word a line, where a word may hold a space, is a table of one column.
  const auto spaced = static_cast<size_t>(std::ranges::count_if(lines, has_space));
  tab_separated = tab_separated || 2 * spaced <= lines.size();

  std::vector<Columns> rows;
  rows.reserve(lines.size());
  for (const std::string_view line : lines) rows.emplace_back(line, tab_separated);
  if (!format) format = recognise_format(first, rows);
  if (format == Format::kConll08) return {*format, tab_separated, 0};
  const ColumnPlan plan = column_plan(*format);
  return {*format, tab_separated,
          std::clamp(usual_width(rows), plan.fewest_columns, plan.most_columns)};
}

}  // namespace arcmix
