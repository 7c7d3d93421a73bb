#include "io/tables/spreadsheet_quotes.h"

#include <fmt/format.h>

namespace arcmix {
namespace {

bool is_quoted(std::string_view cell) {
  return cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"');
}

constexpr std::string_view kQuotedQuote = R"("""")";

/// A quoted comment, or a line that has only quoted cells and numbers.
bool shows_spreadsheet(std::string_view line) {
  if (line.starts_with('#')) return false;
  if (line.starts_with("\"# ") && trim_end(line).ends_with('"')) return true;
  size_t quoted = 0;
  size_t bare = 0;
  for_each_column(line, true, [&](std::string_view cell) {
    quoted += is_quoted(cell) ? 1 : 0;
    bare += is_quoted(cell) || parse_index(cell) ? 0 : 1;
  });
  return bare == 0 && quoted > 1;
}

/// CoNLL-U allows anything as a form or XPOS. Other formats have no such rule to go by, and no real
/// treebank has the tag `","` or the word `""""`.
bool shows_spreadsheet(const WordFields& cells, Format format) {
  using enum WordField;
  for (const WordField field : {kId, kUpos, kFeats, kHead, kLabel}) {
    if (is_quoted(cells[field])) return true;
  }
  return format != Format::kConllU && (is_quoted(cells[kXpos]) || cells[kForm] == kQuotedQuote);
}

}  // namespace

std::string_view SpreadsheetQuotes::remove_from(std::string_view line, bool opens) {
  if (line.find('"') == std::string_view::npos) return line;
  seen_ = seen_ || (opens && shows_spreadsheet(line));
  if (!seen_) return line;
  plain_.clear();
  for_each_piece(line, '\t', [&](std::string_view cell) {
    const bool quoted = is_quoted(cell);
    if (quoted) cell = cell.substr(1, cell.size() - 2);
    for (size_t i = 0; i < cell.size(); ++i) {
      plain_ += cell[i];
      if (quoted && cell.substr(i).starts_with(R"("")")) ++i;
    }
    plain_ += '\t';
  });
  plain_.pop_back();
  return plain_;
}

void SpreadsheetQuotes::remove_from(TextSentence& sentence, const Warn& warn) {
  const Layout& layout = *sentence.layout;
  if (seen_ || !layout.tab_separated || sentence.all_text().find('"') == std::string_view::npos) {
    return;
  }
  std::optional<size_t> doubtful;
  for (size_t index = 0; index < sentence.line_count() && !seen_; ++index) {
    const std::string_view line = sentence.line(index);
    if (line.find('"') == line.npos || layout.is_comment(line)) continue;
    const WordFields cells(line, layout);
    seen_ = layout.columns != 1 && shows_spreadsheet(cells, layout.format);
    const std::string_view form = cells[WordField::kForm];
    if (!doubtful && is_quoted(form) && form.find_first_of(",\"", 1) < form.size() - 1)
      doubtful = index;
  }
  if (seen_) {
    TextSentence plain;
    for (size_t i = 0; i < sentence.line_count(); ++i)
      plain.add_line(remove_from(sentence.line(i), false));
    sentence.text = std::move(plain.text);
    sentence.line_ends = std::move(plain.line_ends);
  } else if (doubtful && warn && !std::exchange(warned_, true)) {
    warn(
        fmt::format("{}: this word keeps its quotes; if a spreadsheet added them, save the file "
                    "again with every cell quoted, or none",
                    sentence.place(*doubtful)));
  }
}

}  // namespace arcmix
