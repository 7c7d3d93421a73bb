#pragma once

#include <vector>

#include "features/words.h"
#include "stages/class_choice.h"
#include "stages/model_spec.h"
#include "stages/tagger/category_columns.h"

namespace arcmix {

/// The analyses that a tagger chooses among, broken into components that have the weights.
///
/// The tagger first picks a category (UPOS, with XPOS if that is a small set) and then one of the
/// category's analyses by its details (features, and the letters of a large positional XPOS). Rare
/// analyses so share what frequent ones learnt, and a word costs the same for any size of tag set.
class TagSet {
 public:
  struct Scores {
    int64_t total(std::span<const uint16_t> of_components) const {
      int64_t sum = 0;
      for (const uint16_t component : of_components) sum += components[component];
      return sum;
    }

    std::span<Weight> components;  // Their row and then a 0, which stands in for a missing one.
    std::span<Weight> categories;
  };

  struct Category {
    int64_t member_score(size_t place, std::span<const Weight> scores) const {
      int64_t sum = 0;
      for (size_t i = 0; i < width; ++i) sum += scores[details[place * width + i]];
      return sum;
    }
    uint16_t best_member(std::span<const Weight> scores) const {
      return members[best_index(members.size(),
                                [&](size_t place) { return member_score(place, scores); })];
    }

    std::vector<uint16_t> components;
    std::vector<uint16_t> members;
    size_t width = 0;
    std::vector<uint16_t> details{};  // The members' components again, `width` for each.
  };

  /// The category of an analysis that is never chosen: it has no tags, or a count of 0.
  static constexpr uint16_t kUntagged = UINT16_MAX;

  struct Member {
    uint16_t category;
    std::vector<uint16_t> components;
    Tags tags;  // What later words see of it.
  };

  /// A component takes the low bits of its weights' keys, and more would leave features too few.
  static constexpr size_t kMostComponents = 2048;

  /// `components` names a row's classes. Those of an analysis that are not among them have no say.
  TagSet(const ModelSpec& model, const std::vector<std::string>& components);

  /// Adds the components of the model's analyses, categories first and then by frequency. Those
  /// already there keep their places.
  static void extend_components(const ModelSpec& model, std::vector<std::string>& components);

  size_t category_count() const { return categories_.size(); }
  const Category& category(size_t id) const { return categories_[id]; }
  const CategoryColumns& categories() const { return category_columns_; }
  size_t size() const { return members_.size(); }
  const Member& member(size_t analysis) const { return members_[analysis]; }
  bool has_coarse_tag(uint32_t hash) const {
    return std::ranges::any_of(categories_, [&](const Category& category) {
      return members_[category.members[0]].tags[Attribute::kCoarse] == hash;
    });
  }

  /// The columns in which all members of a category are alike.
  ColumnSet in_category() const { return in_category_; }
  /// Those of `components` that come from the `columns`.
  std::span<const uint16_t> in_columns(std::span<const uint16_t> components, ColumnSet columns,
                                       Arena& arena) const;

 private:
  void flatten(uint16_t missing);

  std::vector<Category> categories_;
  std::vector<Member> members_;
  std::vector<Column> columns_;  // Of each component.
  ColumnSet in_category_;
  CategoryColumns category_columns_;
};

}  // namespace arcmix
