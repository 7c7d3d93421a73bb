#pragma once

#include "weights/weight_table.h"

namespace arcmix {

/// The weights as a shard sees them in a round: the mixed ones, which all threads share, plus its
/// own updates so far. Its methods are those of `WeightTable`.
class ShardView final : public WeightView {
 public:
  struct Rows {
    WeightTable::Rows mixed;
    std::span<const Key> features;
  };

  /// `own` may be null.
  explicit ShardView(const WeightTable& mixed, const WeightTable* own = nullptr)
      : mixed_(mixed), own_(own) {}

  void sum_groups(std::span<const Key> keys, std::span<const uint32_t> ends,
                  std::span<Weight> sums) const override {
    mixed_.sum_groups(keys, ends, sums);
    if (own_ != nullptr) own_->add_groups(keys, ends, sums);
  }

  void prefetch_rows(std::span<const Key> features, size_t row_size) const {
    mixed_.prefetch_rows(features, row_size);
  }
  Rows find_rows(std::span<const Key> features, size_t row_size, Arena& arena) const {
    return {mixed_.find_rows(features, row_size, arena), features};
  }
  void add_rows(const Rows& rows, std::span<Weight> scores) const {
    mixed_.add_rows(rows.mixed, scores);
    if (own_ == nullptr) return;
    for (const Key feature : rows.features) {
      own_->add_sparse_row(class_key(feature, 0, scores.size()), scores);
    }
  }

 private:
  const WeightTable& mixed_;
  const WeightTable* own_;
};

}  // namespace arcmix
