#include "decode/margins.h"

namespace arcmix {
namespace {

/// The outside pass, from the widest spans down. An entry's regret is how much worse than the best
/// of all the best tree through it is. Regrets stop at `most`, so most entries are never opened.
class RegretPass {
 public:
  using Automaton = HeadAutomata::Automaton;
  using Dependent = HeadAutomata::Dependent;
  using Chart = HigherOrderChart;

  RegretPass(const Chart& chart, ConstTree best, Score most, std::span<Score> margins, Arena& arena)
      : automata_(chart.automata()),
        inside_(chart),
        regrets_(automata_, true, arena),
        best_(best),
        most_(most),
        margins_(margins) {
    regrets_.fill(most);
    std::ranges::fill(margins, most);
  }

  void run() const {
    const auto words = static_cast<int>(automata_.words());
    open_root(words);
    for (int width = words - 1; width > 0; --width) {
      for (int first = 1; first + width <= words; ++first) {
        open_half(first, kRight, first + width);
        open_half(first + width, kLeft, first);
      }
    }
  }

 private:
  static void lower(Score& regret, int64_t other) {
    if (other < regret) regret = static_cast<Score>(other);
  }

  void note_arc(size_t head, size_t word, int64_t regret) const {
    if (head != best_[word]) lower(margins_[word], regret);
  }

  void open_root(int words) const {
    const Automaton& root = automata_.of(0, kRight);
    int64_t best = kImpossible;
    for (size_t state = 1; state <= root.count; ++state) {
      best = std::max<int64_t>(best, inside_.with_root(state));
    }
    for (size_t state = 1; state <= root.count; ++state) {
      const int64_t regret = best - inside_.with_root(state);
      note_arc(0, root.at(state).word, regret);
      lower(regrets_.half(root.at(state), kLeft, 1), regret);
      lower(regrets_.half(root.at(state), kRight, words), regret);
    }
  }

  void open_half(int head, Side side, int end) const {
    const Automaton& automaton = automata_.of(head, side);
    const size_t states = Chart::states_within(automaton, side, end);
    if (states == 0) return;
    for (size_t slot = 0; slot < automata_.slots_of(head); ++slot) {
      const Score own = regrets_.half(head, side, end)[slot];
      if (own == most_) continue;
      const int64_t base = int64_t{own} + inside_.half(head, side, end)[slot];
      for (size_t state = 1; state <= states; ++state) {
        const int64_t regret = base - inside_.stopped(automaton, state)[slot] -
                               inside_.half(automaton.at(state), side, end);
        lower(regrets_.stopped(automaton, state)[slot], regret);
        lower(regrets_.half(automaton.at(state), side, end), regret);
      }
    }
    if (automaton.at(states).word == end) open_state(head, side, states);
  }

  void open_state(int head, Side side, size_t to) const {
    const Automaton& automaton = automata_.of(head, side);
    const size_t slots = automata_.slots_of(head);
    for (size_t slot = 0; slot < slots; ++slot) {
      open_path(automaton, to, automaton.stop(), slot, regrets_.stopped(automaton, to)[slot]);
    }
    for (size_t from = automaton.earliest_before(to); from < to; ++from) {
      Score least = most_;
      for (size_t slot = 0; slot < slots; ++slot) {
        const Score regret = regrets_.taken(automaton.step(from, to))[slot];
        least = std::min(least, regret);
        if (from > 0) open_path(automaton, from, to, slot, regret);
      }
      if (least == most_) continue;
      note_arc(head, automaton.at(to).word, least);
      open_gap(head, side, from, to, least);
    }
  }

  /// Passes the regret of the step from `from` to `to` on to the steps that may come before it.
  void open_path(const Automaton& automaton, size_t from, size_t to, size_t slot,
                 Score regret) const {
    if (regret == most_) return;
    const std::span<const Score> triples = automata_.triple_scores();
    const auto score = [&](size_t before) {
      return int64_t{inside_.taken(automaton.step(before, from))[slot]} +
             (triples.empty() ? 0 : triples[automaton.triple(before, from, to)]);
    };
    const size_t earliest = automaton.earliest_before(from);
    int64_t best = kImpossible;
    for (size_t before = earliest; before < from; ++before) best = std::max(best, score(before));
    for (size_t before = earliest; before < from; ++before) {
      lower(regrets_.taken(automaton.step(before, from))[slot], regret + best - score(before));
    }
  }

  void open_gap(int head, Side side, size_t from, size_t to, Score own) const {
    const Automaton& automaton = automata_.of(head, side);
    const Dependent outer = automaton.at(to);
    const int outwards = Chart::outwards(side);
    if (from == 0) return lower(regrets_.half(outer, Chart::opposite(side), head + outwards), own);
    const Dependent inner = automaton.at(from);
    const int64_t base = int64_t{own} + inside_.gap(automaton.step(from, to));
    for (int end = inner.word; end != outer.word; end += outwards) {
      const int64_t regret = base - inside_.facing(inner, outer, side, end);
      lower(regrets_.half(inner, side, end), regret);
      lower(regrets_.half(outer, Chart::opposite(side), end + outwards), regret);
    }
  }

  const HeadAutomata& automata_;
  const Chart& inside_;
  Chart regrets_;
  ConstTree best_;
  Score most_;
  std::span<Score> margins_;
};

}  // namespace

Score margin_of(const ArcMatrix& best_with, size_t head, size_t word, Score most) {
  const std::span<const Score> scores = best_with.heads_of(word);
  Score rival = kImpossible;
  for (size_t other = 0; other < scores.size(); ++other) {
    rival = std::max(rival, other == head ? kImpossible : scores[other]);
  }
  return static_cast<Score>(std::clamp<int64_t>(int64_t{scores[head]} - rival, -most, most));
}

void find_margins(const HigherOrderChart& chart, ConstTree best, Score most,
                  std::span<Score> margins, Arena& arena) {
  const Arena::Scope scope(arena);
  RegretPass(chart, best, most, margins, arena).run();
}

}  // namespace arcmix
