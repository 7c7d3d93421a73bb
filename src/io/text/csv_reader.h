#pragma once

#include <memory>
#include <string>
#include <vector>
#include "io/files/line_reader.h"

struct csv_parser;

namespace arcmix {

/// The rows of a CSV or TSV file, as spreadsheets save them.
class CsvReader {
 public:
  /// `input` must outlive it. Without a `separator`, the first line shows it.
  CsvReader(LineReader& input, std::optional<char> separator);
  ~CsvReader();
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  struct Record {
    std::vector<std::string> cells;
    uint64_t line = 0;         // Its first.
    std::string_view fault{};  // If it has one, its cells mean nothing.
  };

  /// It passes over rows whose cells are all empty. False at the end.
  bool next(Record& record);

 private:
  bool read_row(Record& record);
  void start_parser();

  LineReader& input_;
  std::optional<char> separator_;
  std::unique_ptr<csv_parser> parser_;
};

}  // namespace arcmix
