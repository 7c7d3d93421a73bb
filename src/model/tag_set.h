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
    std::vector<uint16_t> members;  // The most frequent first, so that it wins a tie.
  };

  struct Member {
    uint16_t category;
    std::vector<uint16_t> components;
    Word tags;  // What later words see of it.
  };

  explicit TagSet(const Description& model);

  /// Adds the components of the model's analyses to its list, the most frequent first, while there
  /// is room. Those already there keep their places.
  static void extend_components(Description& model);

  std::span<const uint16_t> category_ids() const { return category_ids_; }
  const Category& category(size_t id) const { return categories_[id]; }
  const Member& member(size_t analysis) const { return members_[analysis]; }

 private:
  std::vector<Category> categories_;
  std::vector<uint16_t> category_ids_;
  std::vector<Member> members_;
};

}  // namespace arcmix
