#include "decode/higher_order.h"

#include <utility>

#include "decode/margins.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decode/higher_order.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arcmix::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Fills the chart, a vector of slots at a time, and traces the best tree.
class HigherOrderEisner : public HigherOrderChart {
 public:
  HigherOrderEisner(const HeadAutomata& automata, bool with_taken, Arena& arena)
      : HigherOrderChart(automata, with_taken || !automata.triple_scores().empty(), arena),
        in_reach_(arena.filled<uint16_t>(2 * (automata.words() + 1), 0)),
        widest_(arena.allocate<Position>(2 * (automata.words() + 1))),
        growing_(arena.allocate<Growing>(2 * automata.words())) {}

  void decode(Tree heads) {
    std::ranges::fill(halves_, kImpossible);
    for (int head = 1; head <= words_; ++head) {
      for (const Side side : {kLeft, kRight}) {
        const Automaton& automaton = automata_.of(head, side);
        std::copy_n(automata_.step_scores(automaton.step(0, automaton.stop())), stride_,
                    half(head, side, head));
      }
    }
    // Most words can have few descendants, so most halves stay impossible.
    std::span<Growing> growing = list_growing();
    for (int width = 1; !growing.empty(); ++width) {
      size_t kept = 0;
      for (const Growing one : growing) {
        extend(one.head, one.side, one.head + width * outwards(one.side));
        growing[kept] = one;
        kept += one.widest > width ? 1 : 0;
      }
      growing = growing.first(kept);
    }
    heads_ = heads;
    trace_root();
  }

 private:
  using Tag = hn::CappedTag<Score, HeadAutomata::kSlotBlock>;
  using Vector = hn::Vec<Tag>;

  static Vector load(const Score* scores) { return hn::Load(Tag(), scores); }
  static Vector splat(Score score) { return hn::Set(Tag(), score); }

  /// A half that has not yet reached the furthest word that its head's candidates lead to.
  struct Growing {
    Position head;
    Position widest;
    Side side;
  };

  std::span<Growing> list_growing() const {
    size_t count = 0;
    for (const Side side : {kLeft, kRight}) {
      // From the outer end, so that each head comes after its dependents.
      for (int head = side == kLeft ? 1 : words_; head >= 1 && head <= words_;
           head -= outwards(side)) {
        const Automaton& automaton = automata_.of(head, side);
        int widest = 0;
        for (const Dependent& dependent : std::span(automaton.dependents, automaton.count)) {
          widest = std::max(widest,
                            std::abs(dependent.word - head) + widest_[2 * dependent.word + side]);
        }
        widest_[2 * head + side] = static_cast<Position>(widest);
        growing_[count] = {static_cast<Position>(head), static_cast<Position>(widest), side};
        count += widest > 0 ? 1 : 0;
      }
    }
    return growing_.first(count);
  }

  void extend(int head, Side side, int end) {
    const Automaton& automaton = automata_.of(head, side);
    const size_t slots = automata_.slots_of(head);
    uint16_t& states = in_reach_[2 * head + side];
    if (states < automaton.count && automaton.at(states + 1).word == end) {
      reach(head, side, ++states);
    }
    for (size_t slot = 0; slot < slots; slot += hn::Lanes(Tag())) {
      Vector best = splat(kImpossible);
      for (size_t state = 1; state <= states; ++state) {
        best = hn::Max(best, hn::Add(load(stopped(automaton, state) + slot),
                                     splat(half(automaton.at(state), side, end))));
      }
      hn::Store(best, Tag(), half(head, side, end) + slot);
    }
  }

  void reach(int head, Side side, size_t to) {
    const Automaton& automaton = automata_.of(head, side);
    const Dependent dependent = automaton.at(to);
    gaps_[automaton.step(0, to)] = half(dependent, opposite(side), head + outwards(side));
    const size_t earliest = automaton.earliest_before(to);
    for (size_t from = std::max<size_t>(earliest, 1); from < to; ++from) {
      const Dependent inner = automaton.at(from);
      const int between = std::abs(dependent.word - inner.word) - 1;
      const int widest = std::min<int>(between, widest_[2 * inner.word + side]);
      Score best = kImpossible;
      for (int width = std::max(between - widest_[2 * dependent.word + opposite(side)], 0);
           width <= widest; ++width) {
        best = std::max(best, facing(inner, dependent, side, inner.word + width * outwards(side)));
      }
      gaps_[automaton.step(from, to)] = best;
    }

    const Vector floor = splat(kImpossible);
    for (size_t slot = 0; slot < automata_.slots_of(head); slot += hn::Lanes(Tag())) {
      Vector best = floor;
      for (size_t from = earliest; from < to; ++from) {
        const size_t step = automaton.step(from, to);
        const Vector score =
            hn::Max(floor, hn::Add(leave(automaton, from, to, slot), splat(gaps_[step])));
        if (!taken_.empty()) hn::Store(score, Tag(), taken(step) + slot);
        best = hn::Max(best, score);
      }
      hn::Store(best, Tag(), reached(automaton, to) + slot);
      hn::Store(leave(automaton, to, automaton.stop(), slot), Tag(), stopped(automaton, to) + slot);
    }
  }

  /// The best path to state `from`, followed by the step to `to`.
  Vector leave(const Automaton& automaton, size_t from, size_t to, size_t slot) const {
    const Vector step = load(automata_.step_scores(automaton.step(from, to)) + slot);
    if (from == 0) return step;
    if (triples_.empty()) return hn::Add(step, load(reached(automaton, from) + slot));
    Vector best = splat(kImpossible);
    for (size_t before = automaton.earliest_before(from); before < from; ++before) {
      best = hn::Max(best, hn::Add(load(taken(automaton.step(before, from)) + slot),
                                   splat(triples_[automaton.triple(before, from, to)])));
    }
    return hn::Add(step, best);
  }

  void trace_root() {
    const Automaton& root = automata_.of(0, kRight);
    const Dependent top =
        root.dependents[best_of(0, root.count, [&](size_t index) { return with_root(index + 1); })];
    heads_[0] = heads_[top.word] = 0;
    trace_half(top, kLeft, 1);
    trace_half(top, kRight, words_);
  }

  void trace_half(Dependent head, Side side, int end) {
    if (end == head.word) return;
    const Automaton& automaton = automata_.of(head.word, side);
    const size_t states = states_within(automaton, side, end);
    size_t state = 1 + best_of(0, states, [&](size_t index) {
                     return stopped(automaton, index + 1)[head.slot] +
                            half(automaton.at(index + 1), side, end);
                   });
    for (size_t next = automaton.stop(); state != 0;) {
      const Dependent dependent = automaton.at(state);
      heads_[dependent.word] = head.word;
      trace_half(dependent, side, end);
      next = std::exchange(state, state_before(automaton, state, next, head.slot));
      end = state == 0 ? head.word : meeting_point(automaton.at(state), dependent, side);
      trace_half(dependent, opposite(side), end + outwards(side));
    }
  }

  size_t state_before(const Automaton& automaton, size_t state, size_t next, size_t slot) const {
    const size_t earliest = automaton.earliest_before(state);
    return earliest + best_of(0, state - earliest, [&](size_t index) {
             const size_t from = earliest + index;
             const size_t step = automaton.step(from, state);
             if (!triples_.empty()) {
               return taken(step)[slot] + triples_[automaton.triple(from, state, next)];
             }
             return (from == 0 ? 0 : reached(automaton, from)[slot]) +
                    automata_.step_scores(step)[slot] + gaps_[step];
           });
  }

  int meeting_point(Dependent inner, Dependent outer, Side side) const {
    const auto end = [&](size_t index) {
      return inner.word + static_cast<int>(index) * outwards(side);
    };
    return end(best_of(0, std::abs(outer.word - inner.word),
                       [&](size_t index) { return facing(inner, outer, side, end(index)); }));
  }

  std::span<uint16_t> in_reach_;  // For each automaton, its dependents within the current width.
  std::span<Position> widest_;    // For each automaton, the width of its widest half.
  std::span<Growing> growing_;
  Tree heads_;
};

}  // namespace

void run_higher_order(const HeadAutomata& automata, Tree heads, WantedMargins margins,
                      Arena& arena) {
  HigherOrderEisner eisner(automata, !margins.by_word.empty(), arena);
  eisner.decode(heads);
  if (!margins.by_word.empty()) find_margins(eisner, heads, margins.most, margins.by_word, arena);
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(run_higher_order);

Tree best_projective_tree(const HeadAutomata& automata, Arena& arena, WantedMargins margins) {
  const Tree heads = arena.allocate<Position>(automata.words() + 1);
  const Arena::Scope scope(arena);
  HWY_DYNAMIC_DISPATCH(run_higher_order)(automata, heads, margins, arena);
  return heads;
}

}  // namespace arcmix
#endif
