#pragma once

#include "doc/attributes.h"
#include "format/summary.h"

namespace arcmix {

/// How many words of a corpus fill each column.
struct ColumnUsage {
  ColumnUsage() = default;
  explicit ColumnUsage(std::span<const Analysis> analyses) {
    for (const Analysis& analysis : analyses) add(analysis);
  }

  void add(const Analysis& analysis) {
    words += analysis.count;
    having[kLemmaColumn] += analysis.with_lemma;
    having[kUposColumn] += analysis.upos.empty() ? 0 : analysis.count;
    having[kXposColumn] += analysis.xpos.empty() ? 0 : analysis.count;
    having[kFeatsColumn] += analysis.feats.empty() ? 0 : analysis.count;
  }

  ColumnSet nearly_always() const {
    ColumnSet columns;
    for (size_t i = 0; i < having.size(); ++i) columns[i] = having[i] >= words - words / 50;
    return columns;
  }

  /// The columns that are full enough to learn from. Many words rightly have no features.
  ColumnSet usable() const {
    ColumnSet columns;
    for (size_t i = 0; i < having.size(); ++i) {
      columns[i] = having[i] > words / (i == kFeatsColumn ? 50 : 2);
    }
    return columns;
  }

  uint64_t words = 0;
  std::array<uint64_t, kColumnNames.size()> having{};
};

}  // namespace arcmix
