#pragma once

#include "decode/candidates.h"

namespace arcmix {

enum Side : uint8_t { kLeft, kRight };

/// Higher-order scores over a sentence's candidate arcs, in the one form that both decoders read.
///
/// On each side, a head takes its dependents from the nearest outwards, by steps between states:
/// 0 is the start, 1 to k are its k candidate dependents, and k + 1 is the stop. A step has a score
/// for each head that the head itself may take (a slot), so one number holds the arc, sibling,
/// grandparent and grand-sibling scores. A tree's score is that of all its steps and, if there are
/// any, of its triples: the runs of three states, which hold tri-sibling scores.
class HeadAutomata {
 public:
  static constexpr size_t kSlotBlock = 8;

  struct Dependent {
    Position word;
    uint16_t slot;  // The place of this head among the word's candidates.
    /// This state if the word has no other head, or else the last such state before it, or 0.
    uint16_t last_forced;
  };

  struct Automaton {
    size_t stop() const { return count + 1; }
    const Dependent& at(size_t state) const { return dependents[state - 1]; }
    /// No tree takes a step to `to` from an earlier state, as it would pass over a forced one.
    size_t earliest_before(size_t to) const { return to == 1 ? 0 : at(to - 1).last_forced; }
    /// Whether every tree passes through a state.
    bool is_certain(size_t state) const {
      return state == 0 || state == stop() || at(state).last_forced == state;
    }
    /// Both take their states in ascending order.
    size_t step(size_t from, size_t to) const { return first_step + to * (to - 1) / 2 + from; }
    size_t triple(size_t before, size_t from, size_t to) const {
      return first_triple + to * (to - 1) * (to - 2) / 6 + from * (from - 1) / 2 + before;
    }

    Dependent* dependents;
    uint32_t count;
    uint32_t first_state;
    uint32_t first_step;
    uint32_t first_triple;
  };

  /// All scores start at zero. Triples grow with the cube of a head's candidate dependents, so a
  /// sentence that would have more than `triples_per_word` gets none.
  HeadAutomata(const Candidates& candidates, size_t triples_per_word, Arena& arena);

  /// What `step_count` would be.
  static size_t steps_for(const Candidates& candidates, Arena& arena);

  const Candidates& candidates() const { return candidates_; }
  size_t words() const { return candidates_.words(); }
  const Automaton& of(size_t head, Side side) const { return automata_[2 * head + side]; }

  /// The root has one slot; other words have one per candidate head.
  size_t slots_of(size_t head) const { return head == 0 ? 1 : candidates_.heads_of(head).size(); }
  /// The slots stored for every step: enough for any word, in whole blocks.
  size_t stride() const { return stride_; }
  size_t state_count() const { return state_count_; }
  size_t step_count() const { return step_scores_.size() / stride_; }

  Score* step_scores(size_t step) const { return &step_scores_[step * stride_]; }
  std::span<Score> triple_scores() const { return triple_scores_; }

  /// The score of the steps that `head` takes on one side in `heads`, if its own head is `slot`.
  Score path_score(size_t head, Side side, size_t slot, ConstTree heads) const;

 private:
  Candidates candidates_;
  std::span<Automaton> automata_;
  size_t stride_ = kSlotBlock;
  size_t state_count_ = 0;
  std::span<Score> step_scores_;
  std::span<Score> triple_scores_;
};

constexpr Side side_of(size_t head, size_t dependent) { return dependent < head ? kLeft : kRight; }

}  // namespace arcmix
