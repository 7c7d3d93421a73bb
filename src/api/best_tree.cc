#include "api/best_tree.h"

#include "base/error.h"
#include "decode/eisner.h"
#include "doc/tree.h"
#include "format/summary.h"

namespace arcmix {

std::vector<int32_t> best_tree(std::span<const float> scores, size_t words) {
  if (words == 0 || words > kLongestParse || scores.size() != words * (words + 1)) {
    fail("{} scores are not those of a sentence of 1 to {} words", scores.size(), kLongestParse);
  }
  constexpr float kLeast = -64;
  const float unit = static_cast<float>(part_score_limit(words)) / -kLeast;
  Arena arena;
  const ArcMatrix arcs(words, kImpossible, arena);
  std::vector<Row> greedy(words);
  for (size_t word = 1; word <= words; ++word) {
    for (size_t head = 0; head <= words; ++head) {
      const float score = scores[(word - 1) * (words + 1) + head];
      // Written so that a score that is no number counts as the least.
      const float bounded = score > kLeast ? std::min(score, 0.0F) : kLeast;
      if (head != word) arcs.at(head, word) = static_cast<Score>(bounded * unit);
    }
    const std::span<Score> heads = arcs.heads_of(word);
    greedy[word - 1].head = static_cast<int32_t>(std::ranges::max_element(heads) - heads.begin());
  }
  if (!find_tree_fault(greedy, true, arena)) {
    const std::span<const int32_t> heads = heads_of(greedy, arena);
    return {heads.begin(), heads.end()};
  }
  const Tree tree = best_projective_tree(arcs, arena);
  return {tree.begin() + 1, tree.end()};
}

}  // namespace arcmix
