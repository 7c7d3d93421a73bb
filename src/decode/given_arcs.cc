#include "decode/given_arcs.h"

#include <cstdlib>

#include "decode/eisner.h"

namespace arcmix {
namespace {

/// What `given` has for the words that may be the root.
Position mark_of_roots(ConstTree given) {
  for (const Position mark : {Position{0}, kAnyHead}) {
    if (std::ranges::count(given.subspan(1), mark) > 0) return mark;
  }
  return kAnyWord;
}

/// A projective tree with the most given arcs. Of two that cross, the shorter stays.
Tree tree_with_most_of(ConstTree given, Position root_mark, Arena& arena) {
  constexpr Score kKept = 1 << 16;
  constexpr int kLongest = 63;  // All of a sentence's lengths count for less than one arc.
  const ArcMatrix arcs(given.size() - 1, 0, arena);
  for (int word = 1; word < std::ssize(given); ++word) {
    if (given[word] != root_mark) arcs.at(0, word) = kImpossible;
    if (is_open(given[word])) continue;
    arcs.at(given[word], word) = kKept - std::min(std::abs(given[word] - word), kLongest);
  }
  return best_projective_tree(arcs, arena);
}

/// For each position, whether it is `top` or lies under it.
std::span<bool> subtree_of(size_t top, ConstTree heads, Arena& arena) {
  const std::span<bool> inside = arena.filled<bool>(heads.size(), false);
  for (size_t word = 1; word < heads.size(); ++word) {
    size_t above = word;
    while (above != 0 && above != top) above = heads[above];
    inside[word] = above == top;
  }
  return inside;
}

/// Takes the given head of `word` out from under it, with one move.
void free_given_head(size_t word, ConstTree given, std::span<const bool> under_word,
                     const ArcMatrix& arcs, Tree heads) {
  int64_t best = INT64_MIN;
  size_t mover = 0;
  size_t target = 0;
  for (size_t link = given[word]; link != word; link = heads[link]) {
    if (heads[link] == given[link]) continue;
    for (size_t head = 1; head < heads.size(); ++head) {
      // A tie, as among arcs that were all pruned, goes to the place that `word` leaves.
      const int64_t gain = 2 * (int64_t{arcs.at(head, link)} - arcs.at(heads[link], link)) +
                           (head == heads[word] ? 1 : 0);
      if (under_word[head] || gain <= best) continue;
      best = gain;
      mover = link;
      target = head;
    }
  }
  heads[mover] = static_cast<Position>(target);
}

}  // namespace

GivenArcs::GivenArcs(ConstTree given, Arena& arena) : heads(given) {
  const Tree kept = arena.allocate<Position>(given.size());
  const Arena::Scope scope(arena);
  const Position root_mark = mark_of_roots(given);
  const ConstTree tree = tree_with_most_of(given, root_mark, arena);
  kept[0] = 0;
  for (size_t word = 1; word < given.size(); ++word) {
    if (is_open(given[word])) {
      kept[word] = given[word] == root_mark ? kAnyHead : kAnyWord;
    } else {
      kept[word] = tree[word] == given[word] ? given[word] : kAnyWord;
      must_cross = must_cross || is_open(kept[word]);
    }
  }
  projective = kept;
}

void restrict_to(ConstTree given, const ArcMatrix& arcs) {
  for (size_t word = 1; word < given.size(); ++word) {
    if (given[word] == kAnyWord) arcs.at(0, word) = kImpossible;
    if (is_open(given[word])) continue;
    const Score score = arcs.at(given[word], word);
    std::ranges::fill(arcs.heads_of(word), kImpossible);
    arcs.at(given[word], word) = score == kImpossible ? 0 : score;
  }
}

void impose(ConstTree given, const ArcMatrix& arcs, Tree heads, Arena& arena) {
  for (size_t word = 1; word < heads.size(); ++word) {
    if (is_open(given[word]) || heads[word] == given[word]) continue;
    const Arena::Scope scope(arena);
    const std::span<const bool> under_word = subtree_of(word, heads, arena);
    if (under_word[given[word]]) free_given_head(word, given, under_word, arcs, heads);
    heads[word] = given[word];
  }
}

Candidates candidates_around(ConstTree given, ConstTree tree, const Candidates& candidates,
                             Arena& arena) {
  const auto first_arc = arena.filled<uint16_t>(candidates.first_arc.size(), 0);
  const auto heads = arena.allocate<Position>(candidates.heads.size() + tree.size());
  auto end = heads.begin();
  for (size_t word = 1; word < tree.size(); ++word) {
    const auto others = is_open(given[word]) ? candidates.heads_of(word) : ConstTree();
    end = std::ranges::set_union(others, tree.subspan(word, 1), end).out;
    first_arc[word + 1] = static_cast<uint16_t>(end - heads.begin());
  }
  Candidates around{first_arc, heads.first(first_arc.back())};
  if (candidates.costs.empty()) return around;
  const auto costs = arena.allocate<uint16_t>(around.heads.size());
  around.for_each_arc([&](size_t head, size_t word, size_t arc) {
    const ConstTree known = candidates.heads_of(word);
    const auto own = candidates.costs.subspan(candidates.first_arc[word], known.size());
    const size_t place = std::ranges::find(known, head) - known.begin();
    costs[arc] = place < own.size() ? own[place] : std::ranges::max(own);
  });
  around.costs = costs;
  return around;
}

}  // namespace arcmix
