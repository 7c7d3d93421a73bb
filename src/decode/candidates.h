#pragma once

#include "decode/score.h"

namespace arcmix {

/// The heads that each word may take. An arc is known by its index in `heads`.
struct Candidates {
  size_t words() const { return first_arc.size() - 2; }
  std::span<const Position> heads_of(size_t word) const {
    return heads.subspan(first_arc[word], first_arc[word + 1] - first_arc[word]);
  }

  /// Calls `visit(head, word, index)` for each arc.
  template <class Visit>
  void for_each_arc(Visit visit) const {
    for (size_t word = 1, arc = 0; word <= words(); ++word) {
      for (const Position head : heads_of(word)) visit(head, word, arc++);
    }
  }

  size_t count_arcs_of(ConstTree tree) const {
    size_t count = 0;
    for_each_arc([&](size_t head, size_t word, size_t) { count += head == tree[word] ? 1 : 0; });
    return count;
  }

  /// Where each word's arcs start, and where the last word's end. The root has none.
  std::span<const uint16_t> first_arc;
  /// Word by word, each word's in ascending order.
  std::span<const Position> heads;
  /// For each arc, how far the pruner put it behind its word's best, in units of kSlackUnit. The
  /// arcs with none hold a tree. Empty if that is not known.
  std::span<const uint16_t> slacks{};
  /// For each arc, what the parser takes off its score, in the same units. Empty for nothing.
  std::span<const uint16_t> costs{};
};

constexpr Score kSlackUnit = 64;

/// How many heads a word keeps: at most `most_heads`, within `margin` of its best.
struct Beam {
  uint32_t most_heads;
  Score margin;
};

/// Arc indices are 16 bits wide, which holds this many for the longest sentence that is parsed.
constexpr uint32_t kMostHeads = 60;

/// Memory for a sentence's candidates, taken first so that they can outlive the scores.
struct CandidateRoom {
  CandidateRoom(size_t words, Beam beam, Arena& arena)
      : first_arc(arena.filled<uint16_t>(words + 2, 0)),
        heads(arena.allocate<Position>(words * (beam.most_heads + 3) + 1)) {}

  std::span<uint16_t> first_arc;
  std::span<Position> heads;
};

/// The arcs within the beam, and all those of the trees in `always`, for two of which the
/// room suffices.
Candidates select_candidates(const ArcMatrix& arcs, Beam beam, std::span<const ConstTree> always,
                             CandidateRoom room);

/// A second cut, by better scores than those that chose the candidates.
struct Shortlist {
  /// Keeps the arcs whose score, less `slack_weight` for each unit of their slack, is within
  /// `margin` of their word's best. So that a tree is left, it also keeps those with no slack,
  /// and those of `always`, which may be empty.
  Shortlist(const Candidates& all, std::span<const Score> all_scores, Score margin,
            Score slack_weight, ConstTree always, Arena& arena);

  Candidates candidates;
  std::span<const Score> scores;
};

}  // namespace arcmix
