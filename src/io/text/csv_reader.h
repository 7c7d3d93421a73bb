#pragma once

#include <functional>
#include "io/files/line_reader.h"

struct csv_parser;

namespace arcmix {

/// The rows of a CSV or TSV file, as spreadsheets save them. Cells keep their bytes, line ends too.
class CsvReader {
 public:
  struct Record {
    std::vector<std::string> cells;
    uint64_t line = 0;    // Its first.
    std::string fault{};  // If it has one, its cells mean nothing.
  };

  /// `input` must outlive it.
  explicit CsvReader(LineReader& input);
  ~CsvReader();
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  /// Reads the first row, and takes the first of the `separators` that gives it the best `merit`.
  /// False if there is no row.
  bool read_header(std::string_view separators, const std::function<size_t(const Record&)>& merit,
                   Record& header);

  /// It passes over rows whose cells are all empty. False at the end.
  bool next(Record& record);

 private:
  /// The line that starts so far into the unread input, with its end. Empty past the last.
  std::string_view line_at(size_t offset);
  /// These two fill in the record from the unread input, and return the bytes that it takes.
  size_t read_row(Record& record);
  size_t read_faulty_row(Record& record);
  bool is_unquoted_row(std::string_view line) const;

  LineReader& input_;
  std::unique_ptr<csv_parser> parser_;
  char separator_ = ',';
  size_t width_ = 0;  // Of the header.
  bool has_quoted_header_ = false;
};

}  // namespace arcmix
