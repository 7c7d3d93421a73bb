#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "arcmix/format.h"
#include "base/names.h"

namespace arcmix {

constexpr std::array<std::string_view, 5> kFormatNames{"malt", "conllx", "conllu", "conll08",
                                                       "tokens"};

/// Which column, counted from 0, holds each field of a word.
struct ColumnPlan {
  static constexpr size_t kNone = SIZE_MAX;

  std::string_view title;
  bool numbered;  // The first column is the ID, and lines that start with # are comments.
  size_t form, lemma, upos, xpos, feats, head, label;
  size_t fewest_columns, most_columns;
};

/// Text in the `tokens` format becomes CoNLL-U as it is read, so it has no plan of its own.
constexpr ColumnPlan column_plan(Format format) {
  constexpr size_t kNone = ColumnPlan::kNone;
  switch (format) {
    case Format::kMalt:
      return {"Malt-TAB", false, 0, kNone, kNone, 1, kNone, 2, 3, 1, 4};
    case Format::kConllX:
      return {"CoNLL-X", true, 1, 2, 3, 4, 5, 6, 7, 6, 10};
    case Format::kConll08:
      return {"CoNLL-2008", true, 5, 6, kNone, 7, kNone, 8, 9, 8, SIZE_MAX};
    default:
      return {"CoNLL-U", true, 1, 2, 3, 4, 5, 6, 7, 10, 10};
  }
}

}  // namespace arcmix
