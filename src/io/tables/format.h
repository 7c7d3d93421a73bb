#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "arcmix/format.h"
#include "base/names.h"

namespace arcmix {

constexpr std::array<std::string_view, 6> kFormatNames{"malt",    "conllx", "conllu",
                                                       "conll08", "tokens", "conll09"};

/// Input that a tokeniser has to split.
enum class RawText : uint8_t { kParagraphs, kLines };
constexpr std::array<std::string_view, 2> kRawTextNames{"text", "lines"};

/// Input that has a document in each row.
enum class RowFormat : uint8_t { kJsonLines, kCsv, kTsv, kJson };
constexpr std::array<std::string_view, 4> kRowFormatNames{"jsonl", "csv", "tsv", "json"};

struct RowFields {
  RowFormat format;
  std::string text{};  // The names of two fields. Either may be empty.
  std::string id{};
};

/// What the user says of the input. Whatever is left open is recognised file by file.
struct GivenFormat {
  GivenFormat(std::optional<Format> named = std::nullopt, std::string list = "")
      : format(named), columns(std::move(list)) {}
  GivenFormat(Format named) : format(named) {}
  GivenFormat(std::nullopt_t) {}
  GivenFormat(RawText kind) : raw(kind) {}
  explicit GivenFormat(RowFields fields) : raw(RawText::kParagraphs), rows(std::move(fields)) {}

  bool is_open() const { return !format && columns.empty() && !raw; }

  std::optional<Format> format;
  std::string columns;  // A list that has passed `check_column_list`, or empty.
  std::optional<RawText> raw;
  std::optional<RowFields> rows;
  bool is_default = false;  // `raw` is set only because the command reads no tables.
};

}  // namespace arcmix
