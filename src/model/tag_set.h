#pragma once

#include <vector>

#include "features/words.h"
#include "model/model_file.h"

namespace arcmix {

/// The analyses that a tagger chooses among, broken into components that have the weights.
///
/// The tagger first picks a category (UPOS, with XPOS if that is a small set) and then one of the
/// category's analyses by its details (features, and the letters of a large positional XPOS). Rare
/// analyses so share what frequent ones learnt, and a word costs the same for any size of tag set.
class TagSet {
 public:
  struct Category {
    std::vector<uint16_t> components;
    std::vector<uint16_t> members;
  };

  struct Member {
    uint16_t category;
    std::vector<uint16_t> components;
    WordHashes tags;  // What later words see of it.
  };

  explicit TagSet(const Description& model);

  /// Adds the components of the model's analyses to its list, the most frequent first, while there
  /// is room. Those already there keep their places.
  static void extend_components(Description& model);

  std::span<const uint16_t> category_ids() const { return category_ids_; }
  const Category& category(size_t id) const { return categories_[id]; }
  int64_t category_score(size_t id, std::span<const Weight> scores) const {
    const auto [first, second, first_counts, second_counts] = category_terms_[id];
    return int64_t{scores[first]} * first_counts + int64_t{scores[second]} * second_counts;
  }
  const Member& member(size_t analysis) const { return members_[analysis]; }

 private:
  std::vector<Category> categories_;
  std::vector<uint16_t> category_ids_;
  std::vector<Member> members_;
  /// Each category's components again, flat for speed: two, and for each whether it is there.
  std::vector<std::array<uint16_t, 4>> category_terms_;
};

}  // namespace arcmix
