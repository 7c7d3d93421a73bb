#pragma once

#include "decode/head_automata.h"

namespace arcmix {

/// The best scores of the pieces of projective trees. Every entry has a slot for each head that the
/// entry's own head may take.
///
///   half(h, e)     h with its descendants on one side, which end at word e; h has stopped.
///   reached(state) h's path up to that dependent, with the dependent's inner half.
///   stopped(state) the same, and then the step to the stop.
///   taken(step)    like `reached`, for paths that end with that step.
class HigherOrderChart {
 public:
  using Automaton = HeadAutomata::Automaton;
  using Dependent = HeadAutomata::Dependent;

  /// Uninitialised. Without triples, finding the best tree needs no `taken`.
  HigherOrderChart(const HeadAutomata& automata, bool with_taken, Arena& arena)
      : automata_(automata),
        words_(static_cast<int>(automata.words())),
        stride_(automata.stride()),
        triples_(automata.triple_scores()),
        halves_(arena.allocate<Score>(automata.words() * (automata.words() + 1) * stride_)),
        reached_(arena.allocate<Score>(automata.state_count() * stride_)),
        stopped_(arena.allocate<Score>(automata.state_count() * stride_)),
        taken_(arena.allocate<Score>(with_taken ? automata.step_count() * stride_ : 0)),
        gaps_(arena.allocate<Score>(automata.step_count())) {}

  static int outwards(Side side) { return side == kRight ? 1 : -1; }
  static Side opposite(Side side) { return side == kRight ? kLeft : kRight; }

  const HeadAutomata& automata() const { return automata_; }

  /// A head's row has its left halves and then its right ones, as both may end at the head itself.
  Score* half(int head, Side side, int end) const {
    return &halves_[static_cast<size_t>((head - 1) * (words_ + 1) + end - 1 + side) * stride_];
  }
  Score& half(Dependent dependent, Side side, int end) const {
    return half(dependent.word, side, end)[dependent.slot];
  }
  Score* reached(const Automaton& automaton, size_t state) const {
    return &reached_[(automaton.first_state + state) * stride_];
  }
  Score* stopped(const Automaton& automaton, size_t state) const {
    return &stopped_[(automaton.first_state + state) * stride_];
  }
  Score* taken(size_t step) const { return &taken_[step * stride_]; }
  /// The best way to cover the words that a step passes over.
  Score& gap(size_t step) const { return gaps_[step]; }

  /// The halves of two neighbouring dependents that fill the gap between them, meeting at `end`.
  Score facing(Dependent inner, Dependent outer, Side side, int end) const {
    return half(inner, side, end) + half(outer, opposite(side), end + outwards(side));
  }

  /// The best tree whose root is that state of the root's automaton.
  Score with_root(size_t state) const {
    const Automaton& root = automata_.of(0, kRight);
    return *automata_.step_scores(root.step(0, state)) +
           *automata_.step_scores(root.step(state, root.stop())) +
           (triples_.empty() ? 0 : triples_[root.triple(0, state, root.stop())]) +
           half(root.at(state), kLeft, 1) + half(root.at(state), kRight, words_);
  }

  /// How many of a head's candidate dependents lie no further out than `end`.
  static size_t states_within(const Automaton& automaton, Side side, int end) {
    size_t states = 0;
    while (states < automaton.count &&
           (end - automaton.at(states + 1).word) * outwards(side) >= 0) {
      ++states;
    }
    return states;
  }

  void fill(Score score) const {
    for (const auto part : {halves_, reached_, stopped_, taken_, gaps_}) {
      std::ranges::fill(part, score);
    }
  }

 protected:
  const HeadAutomata& automata_;
  int words_;
  size_t stride_;
  std::span<const Score> triples_;
  std::span<Score> halves_;
  std::span<Score> reached_;
  std::span<Score> stopped_;
  std::span<Score> taken_;
  std::span<Score> gaps_;
};

}  // namespace arcmix
