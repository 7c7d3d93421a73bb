#pragma once

#include <tsl/robin_set.h>

#include <array>
#include <span>

#include <set>
#include "stages/model_spec.h"

namespace arcmix {

/// Finds the tag columns of some input that are in another tag set than the model's. A rare tag
/// that training happened not to see is no sign of that.
class ForeignTags {
 public:
  /// The tags of the last few hundred words of one file, for UPOS and for XPOS.
  struct Recent {
    size_t tags = 0;
    size_t unknown = 0;
  };
  using Evidence = std::array<Recent, kColumnNames.size()>;

  explicit ForeignTags(const ModelSpec& model);

  /// Of the sentence that comes next in the file.
  ColumnSet columns_in(std::span<const Row> tokens, Evidence& evidence) const;

  /// Whether the model reads the column, and has never seen the tag in it.
  bool is_unknown(Column column, std::string_view tag) const;
  std::set<std::string_view> unknown_in(Column column, std::span<const Row> tokens) const;

 private:
  ColumnSet columns_;
  tsl::robin_set<uint64_t> known_;  // Hashed with their column.
  /// The share of unknown tags, in percent, that shows another tag set.
  std::array<uint64_t, kColumnNames.size()> telling_percent_{};
};

}  // namespace arcmix
