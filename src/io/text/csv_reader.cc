#include "io/text/csv_reader.h"

#include <csv.h>
#include "base/strings.h"

namespace arcmix {
namespace {

/// What the library's callbacks fill in.
struct RowSoFar {
  std::vector<std::string>& cells;
  bool is_whole = false;
};

void take_cell(void* text, size_t bytes, void* row) {
  static_cast<RowSoFar*>(row)->cells.emplace_back(
      std::string_view(static_cast<char*>(text), bytes));
}

void end_row(int /*line_end*/, void* row) { static_cast<RowSoFar*>(row)->is_whole = true; }

/// Where the decimal mark is a comma, spreadsheets use semicolons.
char commonest_separator(std::string_view header) {
  std::string bare;
  bool is_quoted = false;
  for (const char c : header) {
    is_quoted = is_quoted != (c == '"');
    if (!is_quoted) bare += c;
  }
  return std::ranges::max({',', ';', '\t'}, {},
                          [&](char c) { return std::ranges::count(bare, c); });
}

}  // namespace

CsvReader::CsvReader(LineReader& input, std::optional<char> separator)
    : input_(input), separator_(separator), parser_(std::make_unique<csv_parser>()) {
  start_parser();
}

CsvReader::~CsvReader() { csv_free(parser_.get()); }

void CsvReader::start_parser() {
  csv_free(parser_.get());
  csv_init(parser_.get(), CSV_STRICT);
  csv_set_space_func(parser_.get(), [](unsigned char) { return 0; });
  constexpr size_t kGrowthBytes = size_t{1} << 16;
  csv_set_blk_size(parser_.get(), kGrowthBytes);
}

bool CsvReader::next(Record& record) {
  const auto is_filled = [](const std::string& cell) { return !trim(cell).empty(); };
  while (read_row(record)) {
    if (!record.fault.empty() || std::ranges::any_of(record.cells, is_filled)) return true;
  }
  return false;
}

bool CsvReader::read_row(Record& record) {
  record = {{}, input_.line_number() + 1};
  RowSoFar row{record.cells};
  for (size_t bytes = 0; !row.is_whole;) {
    const std::optional<std::string_view> line = input_.next();
    if (!line && bytes == 0) return false;
    if (!line || bytes > kMaxLineBytes) {
      record.fault = "a quote that opens a cell is never closed";
      break;
    }
    if (bytes == 0 && line->empty()) return true;
    if (bytes == 0 && input_.line_number() == 1 && line->starts_with("sep=") && line->size() == 5) {
      separator_ = line->back();
      return true;
    }
    if (!separator_) separator_ = commonest_separator(*line);
    csv_set_delim(parser_.get(), *separator_);
    const std::string ended = std::string(*line) + '\n';
    if (csv_parse(parser_.get(), ended.data(), ended.size(), take_cell, end_row, &row) ==
        ended.size()) {
      bytes += ended.size();
      continue;
    }
    // Programs that never quote a cell leave the quotes in its text as they are.
    const bool may_be_unquoted =
        bytes == 0 &&
        (*separator_ == '\t' ||
         !(line->starts_with('"') || line->find(std::string{*separator_, '"'}) != line->npos));
    record.cells.clear();
    for_each_piece(*line, *separator_,
                   [&](std::string_view cell) { record.cells.emplace_back(cell); });
    if (!may_be_unquoted) record.fault = "a quote inside a quoted cell is not doubled";
    break;
  }
  if (!row.is_whole) start_parser();
  return true;
}

}  // namespace arcmix
