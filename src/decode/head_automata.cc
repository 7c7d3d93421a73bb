#include "decode/head_automata.h"

#include <utility>

namespace arcmix {

HeadAutomata::HeadAutomata(const Candidates& candidates, bool with_triples, Arena& arena)
    : candidates_(candidates), automata_(arena.filled(2 * (words() + 1), Automaton{})) {
  for (size_t word = 1; word <= words(); ++word) {
    while (stride_ < lanes_of(word)) stride_ += kLaneBlock;
    for (const Position head : candidates.heads_of(word)) {
      ++automata_[2 * head + side_of(head, word)].count;
    }
  }

  Dependent* unused = arena.allocate<Dependent>(candidates.heads.size()).data();
  size_t steps = 0;
  size_t triples = 0;
  for (Automaton& automaton : automata_) {
    const size_t states = automaton.count + 2;
    automaton = {unused, automaton.count, static_cast<uint32_t>(state_count_),
                 static_cast<uint32_t>(steps), static_cast<uint32_t>(triples)};
    unused += automaton.count;
    state_count_ += states;
    steps += states * (states - 1) / 2;
    triples += with_triples ? states * (states - 1) * (states - 2) / 6 : 0;
  }
  step_scores_ = arena.filled<Score>(steps * stride_, 0);
  triple_scores_ = arena.filled<Score>(triples, 0);

  // Words come from left to right, so dependents on the left fill their list from its far end.
  const auto placed = arena.filled<uint16_t>(automata_.size(), 0);
  for (size_t word = 1; word <= words(); ++word) {
    uint16_t lane = 0;
    for (const Position head : candidates.heads_of(word)) {
      const Side side = side_of(head, word);
      const Automaton& automaton = of(head, side);
      const size_t seen = placed[2 * head + side]++;
      automaton.dependents[side == kRight ? seen : automaton.count - 1 - seen] = {
          static_cast<Position>(word), lane++, 0};
    }
  }
  for (const Automaton& automaton : automata_) {
    for (size_t state = 1; state <= automaton.count; ++state) {
      Dependent& dependent = automaton.dependents[state - 1];
      dependent.last_forced = static_cast<uint16_t>(
          lanes_of(dependent.word) == 1 ? state : automaton.earliest_before(state));
    }
  }
}

Score HeadAutomata::path_score(size_t head, Side side, size_t lane, ConstTree heads) const {
  const Automaton& automaton = of(head, side);
  Score score = 0;
  size_t before = 0;
  size_t from = 0;
  for (size_t to = 1; to <= automaton.stop(); ++to) {
    if (to < automaton.stop() && heads[automaton.at(to).word] != head) continue;
    score += step_scores(automaton.step(from, to))[lane];
    if (from > 0 && !triple_scores_.empty()) {
      score += triple_scores_[automaton.triple(before, from, to)];
    }
    before = std::exchange(from, to);
  }
  return score;
}

}  // namespace arcmix
