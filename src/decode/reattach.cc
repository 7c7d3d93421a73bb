#include "decode/reattach.h"

namespace arcmix {
namespace {

struct Move {
  Score gain = 0;
  size_t word = 0;
  Position head = 0;
};

class Climber {
 public:
  Climber(const HeadAutomata& automata, Tree heads) : automata_(automata), heads_(heads) {}

  /// Tries each head by changing the tree, and leaves it as it was.
  void consider(size_t word, Move& best) const {
    const std::span<const Position> candidates = automata_.candidates().heads_of(word);
    const Position old_head = heads_[word];
    if (old_head == 0 || candidates.size() == 1) return;
    const Score with_word = own_paths(word) + path_towards(old_head, word);
    heads_[word] = static_cast<Position>(word);  // Now nobody's dependent.
    const Score loss = with_word - path_towards(old_head, word);
    for (const Position head : candidates) {
      if (head == old_head || head == 0 || dominates(word, head)) continue;
      const Score before = path_towards(head, word);
      heads_[word] = head;
      const Score gain = own_paths(word) + path_towards(head, word) - before - loss;
      heads_[word] = static_cast<Position>(word);
      if (gain > best.gain) best = {gain, word, head};
    }
    heads_[word] = old_head;
  }

 private:
  size_t lane_of(size_t word) const {
    const std::span<const Position> candidates = automata_.candidates().heads_of(word);
    return std::ranges::find(candidates, heads_[word]) - candidates.begin();
  }

  Score own_paths(size_t word) const {
    const size_t lane = lane_of(word);
    return automata_.path_score(word, kLeft, lane, heads_) +
           automata_.path_score(word, kRight, lane, heads_);
  }

  Score path_towards(size_t head, size_t word) const {
    return automata_.path_score(head, side_of(head, word), lane_of(head), heads_);
  }

  bool dominates(size_t word, size_t other) const {
    while (other != 0 && other != word) other = heads_[other];
    return other == word;
  }

  const HeadAutomata& automata_;
  Tree heads_;
};

}  // namespace

void reattach(const HeadAutomata& automata, Tree heads) {
  const Climber climber(automata, heads);
  // Each move raises the score, so this ends by itself; the bound only caps the time.
  for (size_t moves = 0; moves < automata.words(); ++moves) {
    Move best;
    for (size_t word = 1; word <= automata.words(); ++word) climber.consider(word, best);
    if (best.gain == 0) return;
    heads[best.word] = best.head;
  }
}

}  // namespace arcmix
