#pragma once

#include <span>
#include <vector>
#include "weights/best_class.h"

namespace arcmix {

/// The categories of a tag set as columns, so that vectors can score them all and find the best.
class CategoryColumns {
 public:
  /// A category scores the sum of two components, and shares a group with those of one coarse tag.
  void add(uint16_t first, uint16_t second, int32_t group);

  /// The length of a list of their scores, which is in whole blocks.
  size_t width() const { return groups_.size(); }
  void score(std::span<const Weight> components, std::span<Weight> categories) const;

  bool share_a_group(int32_t one, int32_t other) const { return groups_[one] == groups_[other]; }

  // Each of these gives the first with the best score, or kNoClass if there is none.
  int32_t best(std::span<const Weight> scores) const { return best_but(scores, kNoClass); }
  int32_t best_but(std::span<const Weight> scores, int32_t category) const {
    return best_class(scores, numbers_, category);
  }
  int32_t best_of_other_group(std::span<const Weight> scores, int32_t category) const {
    return best_class(scores, groups_, groups_[category]);
  }

 private:
  int32_t count_ = 0;
  std::vector<int32_t> firsts_, seconds_;
  std::vector<int32_t> numbers_, groups_;  // Both have kNoClass past the last category.
};

}  // namespace arcmix
