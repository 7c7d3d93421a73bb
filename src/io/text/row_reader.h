#pragma once

#include "io/tables/format.h"
#include "io/text/csv_reader.h"
#include "io/text/document_writer.h"
#include "io/text/json_reader.h"

namespace arcmix {

/// The documents of a file of JSON, CSV or TSV.
class RowReader {
 public:
  /// Gets the `file:line: cause` of each bad row, which is then passed over.
  using OnBadRow = std::function<void(const std::vector<std::string>&)>;

  /// `input` must outlive it. A row without an id gets its number from 1, after `id_prefix`.
  /// Without `on_bad_row`, a bad row is thrown. It throws if the file lacks one of the `fields`.
  RowReader(LineReader& input, RowFields fields, std::string id_prefix, OnBadRow on_bad_row);

  /// False at the end.
  bool next(DocumentHead& head, std::string& text);

  /// False when `next` may have to wait for a pipe.
  bool has_ready() const { return fields_.format == RowFormat::kJson || input_.has_ready(false); }
  /// The `file:line` of the latest row.
  std::string place() const { return input_.name() + ":" + std::to_string(line_); }

 private:
  void read_header();
  // These two give a row's fault, which is empty for a sound one, or nothing at the end.
  std::optional<std::string> next_object(DocumentHead& head, std::string& text);
  std::optional<std::string> next_record(DocumentHead& head, std::string& text);
  [[noreturn]] void refuse_field(std::string_view name) const;

  LineReader& input_;
  RowFields fields_;
  std::string id_prefix_;
  OnBadRow on_bad_row_;
  std::optional<CsvReader> csv_;
  std::optional<JsonReader> json_;
  std::vector<std::string> names_;  // From the header, or from the first object.
  size_t text_column_ = 0;          // Of CSV or TSV.
  std::optional<size_t> id_column_;
  uint64_t rows_ = 0;
  uint64_t line_ = 0;
  bool has_seen_text_ = false;
};

/// Throws, naming its fields, if input that came without a format is JSON, CSV or TSV.
void refuse_unnamed_rows(LineReader& input);

}  // namespace arcmix
