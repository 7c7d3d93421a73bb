#include "decode/reattach.h"

#include <utility>

namespace arcmix {
namespace {

struct Move {
  Score gain = 0;
  size_t word = 0;
  size_t slot = 0;
};

/// Counts how often each arc of a tree is crossed, as arcs are taken out and put in. An arc is
/// given by its word and its place among that word's candidates.
class Crossings {
 public:
  Crossings(const Candidates& candidates, std::span<const Score> if_crossed, Arena& arena)
      : candidates_(candidates),
        if_crossed_(if_crossed),
        arcs_(arena.filled<Arc>(if_crossed.empty() ? 0 : candidates.words() + 1, {})) {}

  void put_in(size_t word, size_t slot) {
    if (arcs_.empty()) return;
    Arc arc = arc_of(word, slot);
    arc.crossings = recount(arc, 1);
    arcs_[word] = arc;
  }

  void take_out(size_t word) {
    if (!arcs_.empty()) recount(std::exchange(arcs_[word], {}), -1);
  }

  /// What putting the arc in would add to the score.
  Score worth(size_t word, size_t slot) const {
    if (arcs_.empty()) return 0;
    const Arc arc = arc_of(word, slot);
    Score newly_crossed = 0;
    bool crossed = false;
    for (const Arc& other : arcs_) {
      if (!arcs_cross(arc.head, arc.word, other.head, other.word)) continue;
      crossed = true;
      newly_crossed += other.crossings == 0 ? other.if_crossed : 0;
    }
    return crossed ? arc.if_crossed + newly_crossed : 0;
  }

 private:
  /// One that is out has no length, and so crosses nothing.
  struct Arc {
    int head = 0;
    int word = 0;
    Score if_crossed = 0;
    int crossings = 0;
  };

  Arc arc_of(size_t word, size_t slot) const {
    const size_t index = candidates_.first_arc[word] + slot;
    return {candidates_.heads[index], static_cast<int>(word), if_crossed_[index]};
  }

  /// Adds `change` to the counts of the arcs that `arc` crosses, and returns how many they are.
  int recount(const Arc& arc, int change) {
    int crossed = 0;
    for (Arc& other : arcs_) {
      if (!arcs_cross(arc.head, arc.word, other.head, other.word)) continue;
      ++crossed;
      other.crossings += change;
    }
    return crossed;
  }

  const Candidates& candidates_;
  std::span<const Score> if_crossed_;
  std::span<Arc> arcs_;  // By word.
};

class Climber {
 public:
  Climber(const HeadAutomata& automata, std::span<const Score> if_crossed, Tree heads, Arena& arena)
      : automata_(automata), heads_(heads), crossings_(automata.candidates(), if_crossed, arena) {
    for (size_t word = 1; word < heads.size(); ++word) crossings_.put_in(word, slot_of(word));
  }

  /// Tries each head by changing the tree, and leaves it as it was.
  void consider(size_t word, Move& best) {
    const std::span<const Position> candidates = automata_.candidates().heads_of(word);
    const Position old_head = heads_[word];
    if (old_head == 0 || candidates.size() == 1) return;
    const size_t old_slot = slot_of(word);
    crossings_.take_out(word);
    const Score with_word =
        own_paths(word) + path_towards(old_head, word) + crossings_.worth(word, old_slot);
    heads_[word] = static_cast<Position>(word);  // Now nobody's dependent.
    const Score loss = with_word - path_towards(old_head, word);
    for (size_t slot = 0; slot < candidates.size(); ++slot) {
      const Position head = candidates[slot];
      if (head == old_head || head == 0 || dominates(word, head)) continue;
      const Score before = path_towards(head, word);
      heads_[word] = head;
      const Score gain =
          own_paths(word) + path_towards(head, word) + crossings_.worth(word, slot) - before - loss;
      heads_[word] = static_cast<Position>(word);
      if (gain > best.gain) best = {gain, word, slot};
    }
    heads_[word] = old_head;
    crossings_.put_in(word, old_slot);
  }

  void make(const Move& move) {
    heads_[move.word] = automata_.candidates().heads_of(move.word)[move.slot];
    crossings_.take_out(move.word);
    crossings_.put_in(move.word, move.slot);
  }

 private:
  size_t slot_of(size_t word) const {
    const std::span<const Position> candidates = automata_.candidates().heads_of(word);
    return std::ranges::find(candidates, heads_[word]) - candidates.begin();
  }

  Score own_paths(size_t word) const {
    const size_t slot = slot_of(word);
    return automata_.path_score(word, kLeft, slot, heads_) +
           automata_.path_score(word, kRight, slot, heads_);
  }

  Score path_towards(size_t head, size_t word) const {
    return automata_.path_score(head, side_of(head, word), slot_of(head), heads_);
  }

  bool dominates(size_t word, size_t other) const {
    while (other != 0 && other != word) other = heads_[other];
    return other == word;
  }

  const HeadAutomata& automata_;
  Tree heads_;
  Crossings crossings_;
};

}  // namespace

void reattach(const HeadAutomata& automata, std::span<const Score> if_crossed, Tree heads,
              Arena& arena, WantedMargins margins) {
  const Arena::Scope scope(arena);
  Climber climber(automata, if_crossed, heads, arena);
  // Each move raises the score, so this ends by itself; the bound only caps the time.
  for (size_t moves = 0; moves < automata.words(); ++moves) {
    Move best;
    for (size_t word = 1; word <= automata.words(); ++word) climber.consider(word, best);
    if (best.gain == 0) break;
    climber.make(best);
    if (!margins.by_word.empty()) margins.by_word[best.word] = margins.most;
  }
  for (size_t word = 1; word < margins.by_word.size(); ++word) {
    Move best{.gain = -margins.by_word[word]};
    climber.consider(word, best);
    margins.by_word[word] = std::max(-best.gain, 0);
  }
}

}  // namespace arcmix
