#include "corpus/spreadsheet_quotes.h"

#include "corpus/columns.h"

namespace arcmix {
namespace {

bool is_quoted(std::string_view cell) {
  return cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"');
}

bool shows_spreadsheet(std::string_view line) {
  if (line.find('\t') == std::string_view::npos || line.starts_with('#')) return false;
  bool all_quoted = true;
  bool telltale = line.starts_with("\"# ");
  for_each_column(line, true, [&](std::string_view cell) {
    all_quoted = all_quoted && is_quoted(cell);
    telltale = telltale || cell == R"("""")" || cell == R"(",")";
  });
  return all_quoted || telltale;
}

}  // namespace

std::string_view SpreadsheetQuotes::remove_from(std::string_view line) {
  if (line.find('"') == std::string_view::npos) return line;
  seen_ = seen_ || shows_spreadsheet(line);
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

}  // namespace arcmix
