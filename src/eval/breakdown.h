#pragma once

#include <map>
#include <string>
#include <vector>

#include "eval/tally.h"

namespace arcmix {

enum class Grouping : uint8_t { kLabel, kTag, kArcLength, kSentenceLength };
constexpr std::array<std::string_view, 4> kGroupingNames{"label", "tag", "arc-length",
                                                         "sentence-length"};

/// Attachment scores for groups of words, by what the gold data says of them.
class Breakdown {
 public:
  struct Line {
    std::string name;
    uint64_t words = 0;
    uint64_t heads = 0;
    uint64_t labelled_heads = 0;
  };

  explicit Breakdown(Grouping grouping) : grouping_(grouping) {}

  void add(std::span<const Row> gold, std::span<const Row> system, Convention convention);

  Grouping grouping() const { return grouping_; }
  /// Lengths ascend; labels and tags come with the most errors first. There are none if the gold
  /// data lacks the column.
  std::vector<Line> rows() const;

 private:
  /// A place in the order of lengths, and a name.
  using Group = std::pair<size_t, std::string>;
  Group group_of(std::span<const Row> gold, size_t index, Convention convention) const;

  Grouping grouping_;
  std::map<Group, Line> rows_;
};

}  // namespace arcmix
