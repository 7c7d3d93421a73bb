#include "decode/candidates.h"

#include <cstdlib>

namespace arcmix {

Candidates select_candidates(const ArcMatrix& arcs, Beam beam, std::span<const ConstTree> always,
                             CandidateRoom room) {
  const size_t words = arcs.words();
  const auto [first_arc, heads] = room;
  for (size_t word = 1; word <= words; ++word) {
    const std::span<const Score> scores = arcs.heads_of(word);
    Score best = kImpossible;
    for (const Score score : scores) best = std::max(best, score);

    Position* const begin = &heads[first_arc[word]];
    Position* end = begin;
    for (size_t head = 0; head <= words; ++head) {
      *end = static_cast<Position>(head);
      end += scores[head] >= best - beam.margin ? 1 : 0;
    }
    if (end > begin + beam.most_heads) {
      const auto rank = [&](Position head) {
        return std::tuple(-scores[head], std::abs(head - static_cast<int>(word)), head);
      };
      std::nth_element(begin, begin + beam.most_heads, end,
                       [&](Position a, Position b) { return rank(a) < rank(b); });
      end = begin + beam.most_heads;
      std::sort(begin, end);
    }
    for (const ConstTree tree : always) {
      if (std::find(begin, end, tree[word]) != end) continue;
      *end++ = tree[word];
      std::sort(begin, end);
    }
    first_arc[word + 1] = static_cast<uint16_t>(end - heads.data());
  }
  return {first_arc, heads.first(first_arc.back())};
}

}  // namespace arcmix
