#pragma once

#include "decode/score.h"
#include "features/part_keys.h"
#include "weights/sparse_update.h"
#include "weights/summable.h"

namespace arcmix {

/// A sentence as the pruner and the parser see it.
struct ParserInput {
  ParserInput(const Words& sentence, Arena& arena) : words(sentence), gaps(sentence, arena) {}

  Position absent() const { return static_cast<Position>(words.absent()); }
  Part arc(size_t head, size_t dependent) const {
    return {static_cast<Position>(head),
            static_cast<Position>(dependent),
            absent(),
            absent(),
            absent(),
            head < dependent};
  }

  Words words;
  Gaps gaps;
};

/// Scores the parts of one section in one sentence.
class PartScorer {
 public:
  PartScorer(const KeyLayout& layout, const ParserInput& input, const Summable& weights,
             const Handicap& handicap, Arena& arena)
      : keys_(layout, input.words, input.gaps, arena),
        weights_(weights),
        handicap_(handicap),
        limit_(part_score_limit(input.words.size())) {}

  bool empty() const { return keys_.layout().empty(); }

  KeyGroups keys(std::span<const Part> parts, Arena& arena) const {
    const KeyGroups groups = keys_.of(parts, arena);
    handicap_.hide(groups.keys);
    return groups;
  }

  /// Each score is within `part_score_limit`.
  std::span<Score> scores(std::span<const Part> parts, Arena& arena) const {
    constexpr size_t kKeysPerBatch = 2048;  // A batch's keys stay in the first-level cache.
    const size_t batch = kKeysPerBatch / std::max(keys_.layout().width, kKeyBlock);
    const std::span<Score> result = arena.allocate<Score>(parts.size());
    for (size_t first = 0; first < parts.size(); first += batch) {
      const Arena::Scope scope(arena);
      const size_t count = std::min(batch, parts.size() - first);
      const KeyGroups groups = keys(parts.subspan(first, count), arena);
      weights_.sum_groups(groups.keys, groups.ends, result.subspan(first, count));
    }
    const Score limit = limit_;
    for (Score& score : result) score = std::clamp(score, -limit, limit);
    return result;
  }

 private:
  PartKeys keys_;
  const Summable& weights_;
  Handicap handicap_;
  Score limit_;
};

}  // namespace arcmix
