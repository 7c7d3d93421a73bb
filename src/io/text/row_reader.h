#pragma once

#include <functional>
#include "io/tables/format.h"
#include "io/text/csv_reader.h"
#include "io/text/document_head.h"

namespace arcmix {

/// The documents of a file of JSON lines, CSV or TSV.
class RowReader {
 public:
  /// Gets the `file:line: cause` of each bad row, which is then passed over.
  using OnBadRow = std::function<void(const std::vector<std::string>&)>;

  /// `input` must outlive it. A row without an id gets its number from 1, after `id_prefix`.
  /// Without `on_bad_row`, a bad row is thrown. It throws if the file lacks one of the `fields`.
  RowReader(LineReader& input, RowFields fields, std::string id_prefix, OnBadRow on_bad_row);

  /// False at the end.
  bool next(DocumentHead& head, std::string& text);

 private:
  struct Found {
    uint64_t line = 0;
    std::string fault{};
  };

  std::optional<Found> next_object(DocumentHead& head, std::string& text);
  std::optional<Found> next_record(DocumentHead& head, std::string& text);
  [[noreturn]] void refuse_field(std::string_view name) const;

  LineReader& input_;
  RowFields fields_;
  std::string id_prefix_;
  OnBadRow on_bad_row_;
  std::unique_ptr<CsvReader> csv_;
  std::vector<std::string> names_;     // From the header, or from the first object.
  std::optional<size_t> text_column_;  // Of CSV or TSV, like the next.
  std::optional<size_t> id_column_;
  uint64_t rows_ = 0;
  bool has_seen_text_ = false;
};

/// Throws, naming its fields, if input that came without a format is JSON lines, CSV or TSV.
void refuse_unnamed_rows(LineReader& input);

}  // namespace arcmix
