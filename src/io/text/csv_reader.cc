#include "io/text/csv_reader.h"

#include <csv.h>
#include <fmt/format.h>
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

/// Where the decimal mark is a comma, spreadsheets use semicolons. Names may hold commas.
char commonest_separator(std::string_view header) {
  std::string bare;
  bool is_quoted = false;
  for (const char c : header) {
    is_quoted = is_quoted != (c == '"');
    if (!is_quoted) bare += c;
  }
  if (bare.find_first_of(";\t") == bare.npos) return ',';
  char best = ';';
  for (const char other : {'\t', ','}) {
    if (std::ranges::count(bare, other) > std::ranges::count(bare, best)) best = other;
  }
  return best;
}

void restart(csv_parser& parser) {
  constexpr size_t kGrowthBytes = size_t{1} << 16;
  csv_free(&parser);
  csv_init(&parser, CSV_STRICT);
  csv_set_space_func(&parser, [](unsigned char) { return 0; });
  csv_set_blk_size(&parser, kGrowthBytes);
}

}  // namespace

CsvReader::CsvReader(LineReader& input, std::optional<char> separator)
    : input_(input), separator_(separator), parser_(std::make_unique<csv_parser>()) {
  restart(*parser_);
}

CsvReader::~CsvReader() { csv_free(parser_.get()); }

const std::string* CsvReader::line_at(size_t index) {
  if (index == lines_.size()) {
    const std::optional<std::string_view> line = input_.next();
    if (!line) return nullptr;
    lines_.emplace_back(*line);
  }
  return &lines_[index];
}

bool CsvReader::next(Record& record) {
  const auto is_filled = [](const std::string& cell) { return !trim(cell).empty(); };
  while (const std::string* line = line_at(0)) {
    record = {{}, input_.line_number() + 1 - lines_.size()};
    const bool names_separator = record.line == 1 && line->starts_with("sep=") && line->size() == 5;
    if (names_separator) separator_ = line->back();
    if (names_separator || trim(*line).empty()) {
      lines_.pop_front();
      continue;
    }
    if (!separator_) separator_ = commonest_separator(*line);
    const auto taken = static_cast<ptrdiff_t>(read_row(record));
    lines_.erase(lines_.begin(), lines_.begin() + taken);
    // In a table of one column, `""` is how an empty text is written.
    if (record.fault.empty() && width_ != 1 && std::ranges::none_of(record.cells, is_filled))
      continue;
    if (width_ == 0) width_ = record.cells.size();
    return true;
  }
  return false;
}

size_t CsvReader::read_row(Record& record) {
  csv_set_delim(parser_.get(), *separator_);
  RowSoFar row{record.cells};
  size_t taken = 0;
  for (size_t bytes = 0; !row.is_whole && bytes <= kMaxLineBytes && line_at(taken) != nullptr;) {
    const std::string ended = lines_[taken++] + '\n';
    bytes += ended.size();
    if (csv_parse(parser_.get(), ended.data(), ended.size(), take_cell, end_row, &row) <
        ended.size())
      break;
  }
  if (row.is_whole && !(taken > 1 && look_like_rows(taken))) return taken;
  restart(*parser_);
  record.cells.clear();
  return read_faulty_row(record);
}

/// Programs that write TSV seldom quote, so a text may start with a quote and a later one end with
/// one.
bool CsvReader::look_like_rows(size_t lines) const {
  const auto is_row = [&](const std::string& line) {
    return std::cmp_equal(std::ranges::count(line, '\t') + 1, width_);
  };
  return separator_ == '\t' && width_ > 1 &&
         std::all_of(lines_.begin(), lines_.begin() + static_cast<ptrdiff_t>(lines), is_row);
}

size_t CsvReader::read_faulty_row(Record& record) {
  const char separator = separator_.value_or(',');
  const std::string& first = lines_[0];
  // Programs that never quote a cell leave the quotes in its text as they are.
  if (look_like_rows(1) ||
      (!first.starts_with('"') && first.find(std::string{separator, '"'}) == first.npos)) {
    for_each_piece(first, separator,
                   [&](std::string_view cell) { record.cells.emplace_back(cell); });
    return 1;
  }
  // The row ends where its quotes pair up, so that no part of its text passes for a row.
  size_t quotes = 0;
  for (size_t taken = 0, bytes = 0; bytes <= kMaxLineBytes && line_at(taken) != nullptr;) {
    bytes += lines_[taken].size() + 1;
    quotes += std::ranges::count(lines_[taken++], '"');
    if (quotes % 2 != 0) continue;
    record.fault = "a quote inside a quoted cell is not doubled";
    if (taken > 1) record.fault += fmt::format(", in the {} lines that start here", taken);
    return taken;
  }
  record.fault = "a quote that opens a cell is never closed";
  return 1;
}

}  // namespace arcmix
