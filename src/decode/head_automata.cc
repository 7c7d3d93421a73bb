#include "decode/head_automata.h"

#include <utility>

namespace arcmix {
namespace {

/// The candidate dependents of each head, on each side.
std::span<uint16_t> count_dependents(const Candidates& candidates, Arena& arena) {
  const auto counts = arena.filled<uint16_t>(2 * (candidates.words() + 1), 0);
  for (size_t word = 1; word <= candidates.words(); ++word) {
    for (const Position head : candidates.heads_of(word)) ++counts[2 * head + side_of(head, word)];
  }
  return counts;
}

constexpr size_t steps_among(size_t states) { return states * (states - 1) / 2; }

}  // namespace

size_t HeadAutomata::steps_for(const Candidates& candidates, Arena& arena) {
  const Arena::Scope scope(arena);
  size_t steps = 0;
  for (const size_t count : count_dependents(candidates, arena)) steps += steps_among(count + 2);
  return steps;
}

HeadAutomata::HeadAutomata(const Candidates& candidates, size_t triples_per_word, Arena& arena)
    : candidates_(candidates), automata_(arena.allocate<Automaton>(2 * (words() + 1))) {
  for (size_t word = 1; word <= words(); ++word) {
    while (stride_ < slots_of(word)) stride_ += kSlotBlock;
  }

  const uint16_t* count = count_dependents(candidates, arena).data();
  Dependent* unused = arena.allocate<Dependent>(candidates.heads.size()).data();
  size_t steps = 0;
  size_t triples = 0;
  for (Automaton& automaton : automata_) {
    const size_t states = *count + 2;
    automaton = {unused, *count++, static_cast<uint32_t>(state_count_),
                 static_cast<uint32_t>(steps), static_cast<uint32_t>(triples)};
    unused += automaton.count;
    state_count_ += states;
    steps += steps_among(states);
    triples += steps_among(states) * (states - 2) / 3;
  }
  if (triples > triples_per_word * words()) triples = 0;
  step_scores_ = arena.filled<Score>(steps * stride_, 0);
  triple_scores_ = arena.filled<Score>(triples, 0);

  // Words come from left to right, so dependents on the left fill their list from its far end.
  const auto placed = arena.filled<uint16_t>(automata_.size(), 0);
  for (size_t word = 1; word <= words(); ++word) {
    uint16_t slot = 0;
    for (const Position head : candidates.heads_of(word)) {
      const Side side = side_of(head, word);
      const Automaton& automaton = of(head, side);
      const size_t seen = placed[2 * head + side]++;
      automaton.dependents[side == kRight ? seen : automaton.count - 1 - seen] = {
          static_cast<Position>(word), slot++, 0};
    }
  }
  for (const Automaton& automaton : automata_) {
    for (size_t state = 1; state <= automaton.count; ++state) {
      Dependent& dependent = automaton.dependents[state - 1];
      dependent.last_forced = static_cast<uint16_t>(
          slots_of(dependent.word) == 1 ? state : automaton.earliest_before(state));
    }
  }
}

Score HeadAutomata::path_score(size_t head, Side side, size_t slot, ConstTree heads) const {
  const Automaton& automaton = of(head, side);
  Score score = 0;
  size_t before = 0;
  size_t from = 0;
  for (size_t to = 1; to <= automaton.stop(); ++to) {
    if (to < automaton.stop() && heads[automaton.at(to).word] != head) continue;
    score += step_scores(automaton.step(from, to))[slot];
    if (from > 0 && !triple_scores_.empty()) {
      score += triple_scores_[automaton.triple(before, from, to)];
    }
    before = std::exchange(from, to);
  }
  return score;
}

}  // namespace arcmix
