#include "model/tree_parts.h"

#include <utility>

namespace arcmix {
namespace {

using Automaton = HeadAutomata::Automaton;

/// Lists the parts of one kind with the score that each adds to, then scores them all at once.
class AutomataScorer {
 public:
  AutomataScorer(const ParserInput& input, const HeadAutomata& automata, Arena& arena)
      : automata_(automata), absent_(input.absent()), arena_(arena) {}

  /// Calls `visit(automaton, head, side)` for each. The root has no left side to score.
  template <class Visit>
  void for_each_automaton(Visit visit) const {
    visit(automata_.of(0, kRight), 0, kRight);
    for (Position head = 1; head <= automata_.words(); ++head) {
      visit(automata_.of(head, kLeft), head, kLeft);
      visit(automata_.of(head, kRight), head, kRight);
    }
  }

  /// One score per step, in the order of the steps' indices.
  std::span<Score> siblings(const PartScorer& scorer) const {
    BoundedList<Part> parts(arena_, automata_.step_count());
    for_each_automaton([&](const Automaton& automaton, Position head, Side side) {
      for (size_t to = 1; to <= automaton.stop(); ++to) {
        Part part{head, word_at(automaton, to), absent_, absent_, absent_, side};
        parts.push_back(part);
        for (size_t from = 1; from < to; ++from) {
          part.sibling = automaton.at(from).word;
          parts.push_back(part);
        }
      }
    });
    return scorer.scores(parts.items(), arena_);
  }

  /// One score per dependent and lane.
  std::span<Score> grandparents(const PartScorer& scorer) const {
    BoundedList<Part> parts(arena_, automata_.candidates().heads.size() * automata_.stride());
    for_each_automaton([&](const Automaton& automaton, Position head, Side side) {
      for (size_t to = 1; to < automaton.stop(); ++to) {
        add_lanes({head, automaton.at(to).word, absent_, absent_, absent_, side}, parts);
      }
    });
    return scorer.scores(parts.items(), arena_);
  }

  /// One score per step and lane.
  std::span<Score> grand_siblings(const PartScorer& scorer) const {
    BoundedList<Part> parts(arena_, automata_.step_count() * automata_.stride());
    for_each_automaton([&](const Automaton& automaton, Position head, Side side) {
      for (size_t to = 1; to <= automaton.stop(); ++to) {
        for (size_t from = 0; from < to; ++from) {
          add_lanes(
              {head, word_at(automaton, to), word_at(automaton, from), absent_, absent_, side},
              parts);
        }
      }
    });
    return scorer.scores(parts.items(), arena_);
  }

  /// One score per triple, in the order of the triples' indices.
  std::span<Score> tri_siblings(const PartScorer& scorer) const {
    BoundedList<Part> parts(arena_, automata_.triple_scores().size());
    for_each_automaton([&](const Automaton& automaton, Position head, Side side) {
      for (size_t to = 2; to <= automaton.stop(); ++to) {
        for (size_t from = 1; from < to; ++from) {
          for (size_t before = 0; before < from; ++before) {
            parts.push_back({head, word_at(automaton, to), automaton.at(from).word, absent_,
                             word_at(automaton, before), side});
          }
        }
      }
    });
    return scorer.scores(parts.items(), arena_);
  }

 private:
  Position word_at(const Automaton& automaton, size_t state) const {
    return state == 0 || state == automaton.stop() ? absent_ : automaton.at(state).word;
  }

  void add_lanes(Part part, BoundedList<Part>& parts) const {
    if (part.head == 0) return parts.push_back(part);
    for (const Position grandparent : automata_.candidates().heads_of(part.head)) {
      part.grandparent = grandparent;
      parts.push_back(part);
    }
  }

  const HeadAutomata& automata_;
  Position absent_;
  Arena& arena_;
};

/// Hands out a kind's scores in the order in which its parts were listed, or zeros if the model
/// has no such parts.
class ScoreStream {
 public:
  explicit ScoreStream(std::span<const Score> scores)
      : next_(scores.data()), on_(!scores.empty()) {}

  const Score* take(size_t count) {
    static constexpr std::array<Score, kMostHeads + HeadAutomata::kLaneBlock> kZeros{};
    return on_ ? std::exchange(next_, next_ + count) : kZeros.data();
  }

 private:
  const Score* next_;
  bool on_;
};

}  // namespace

std::span<Score> score_arcs(const PartScorer& scorer, const ParserInput& input,
                            const Candidates& candidates, Arena& arena) {
  BoundedList<Part> parts(arena, candidates.heads.size());
  for (size_t word = 1; word <= candidates.words(); ++word) {
    for (const Position head : candidates.heads_of(word)) parts.push_back(input.arc(head, word));
  }
  return scorer.scores(parts.items(), arena);
}

void score_automata(const PartScorers& scorers, const ParserInput& input,
                    std::span<const Score> arc_scores, const HeadAutomata& automata, Arena& arena) {
  const Arena::Scope scope(arena);
  const AutomataScorer lister(input, automata, arena);
  const auto scores_of = [&](PartKind kind, auto list) {
    return scorers[kind].empty() ? std::span<Score>() : (lister.*list)(scorers[kind]);
  };
  std::ranges::copy(scores_of(kTriSiblings, &AutomataScorer::tri_siblings),
                    automata.triple_scores().begin());
  ScoreStream siblings(scores_of(kSiblings, &AutomataScorer::siblings));
  ScoreStream grandparents(scores_of(kGrandparents, &AutomataScorer::grandparents));
  ScoreStream grand_siblings(scores_of(kGrandSiblings, &AutomataScorer::grand_siblings));
  ScoreStream none({});

  lister.for_each_automaton([&](const Automaton& automaton, Position head, Side /*side*/) {
    const size_t lanes = automata.lanes_of(head);
    for (size_t to = 1; to <= automaton.stop(); ++to) {
      const bool stops = to == automaton.stop();
      const Score* grandparent = (stops ? none : grandparents).take(lanes);
      const Score arc = stops ? 0
                              : arc_scores[automata.candidates().first_arc[automaton.at(to).word] +
                                           automaton.at(to).lane];
      for (size_t from = 0; from < to; ++from) {
        const Score shared = arc + *siblings.take(1);
        const Score* grand_sibling = grand_siblings.take(lanes);
        Score* step = automata.step_scores(automaton.step(from, to));
        for (size_t lane = 0; lane < lanes; ++lane) {
          step[lane] = shared + grandparent[lane] + grand_sibling[lane];
        }
      }
    }
  });
}

std::span<Part> steps_of(ConstTree heads, const ParserInput& input, Arena& arena) {
  const size_t words = heads.size() - 1;
  const Position absent = input.absent();
  const std::span<Part> steps = arena.allocate<Part>(3 * words + 1);
  // Each head's stop holds its outermost two dependents so far, which the next step starts from.
  const auto stop_of = [&](size_t head, Side side) -> Part& {
    return steps[words + 2 * head + side - 1];
  };
  stop_of(0, kRight) = {0, absent, absent, absent, absent, kRight};
  for (Position head = 1; head <= words; ++head) {
    for (const Side side : {kLeft, kRight}) {
      stop_of(head, side) = {head, absent, absent, heads[head], absent, side};
    }
  }
  const auto take_step = [&](size_t word, Side side) {
    if (side_of(heads[word], word) != side) return;
    Part& stop = stop_of(heads[word], side);
    steps[word - 1] = stop;
    steps[word - 1].dependent = static_cast<Position>(word);
    stop.third = std::exchange(stop.sibling, static_cast<Position>(word));
  };
  for (size_t word = 1; word <= words; ++word) take_step(word, kRight);
  for (size_t word = words; word >= 1; --word) take_step(word, kLeft);
  return steps;
}

std::optional<Part> part_of(PartKind kind, Part step, Position absent) {
  const bool has_sibling = kind != kArcs && kind != kGrandparents;
  if (!has_sibling && step.dependent == absent) return std::nullopt;
  if (kind == kTriSiblings && step.sibling == absent) return std::nullopt;
  if (!has_sibling) step.sibling = absent;
  if (kind != kGrandparents && kind != kGrandSiblings) step.grandparent = absent;
  if (kind != kTriSiblings) step.third = absent;
  return step;
}

}  // namespace arcmix
