#pragma once

#include <deque>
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
    uint64_t line = 0;    // Its first.
    std::string fault{};  // If it has one, its cells mean nothing.
  };

  /// It passes over rows whose cells are all empty. False at the end.
  bool next(Record& record);

 private:
  /// Of the lines that are not yet part of a row, from 0; null past the end.
  const std::string* line_at(size_t index);
  /// These two fill in the record, and return how many lines it takes.
  size_t read_row(Record& record);
  size_t read_faulty_row(Record& record);
  bool look_like_rows(size_t lines) const;

  LineReader& input_;
  std::optional<char> separator_;
  std::unique_ptr<csv_parser> parser_;
  std::deque<std::string> lines_;
  size_t width_ = 0;  // Of the header.
};

}  // namespace arcmix
