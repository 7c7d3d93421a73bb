#include "model/pruner.h"

#include "base/tune.h"
#include "decode/eisner.h"

namespace arcmix {
namespace {

const Weight kStepSize = TUNE(PSTEP, kOne / 8);

/// A head with less than this share of the probability is not worth an update.
const int64_t kSmallestShare = TUNE(PSHARE, 64);

ArcMatrix score_all_arcs(const PartScorer& scorer, const ParserInput& input, Arena& arena) {
  const size_t words = input.words.size();
  const ArcMatrix arcs(words, kImpossible, arena);
  const Arena::Scope scope(arena);
  BoundedList<Part> parts(arena, words * words);
  for (size_t word = 1; word <= words; ++word) {
    for (size_t head = 0; head < word; ++head) parts.push_back(input.arc(head, word));
    for (size_t head = word + 1; head <= words; ++head) parts.push_back(input.arc(head, word));
  }
  const std::span<const Score> scores = scorer.scores(parts.items(), arena);
  for (size_t word = 1; word <= words; ++word) {
    const Score* row = &scores[(word - 1) * words];
    std::copy(row, row + word, arcs.heads_of(word).data());
    std::copy(row + word, row + words, arcs.heads_of(word).data() + word + 1);
  }
  return arcs;
}

/// 2 to the power of minus `score`, times kOne. A parabola is within 0.4% on each octave.
int64_t power_of_half(Score score) {
  if (score >= 16 * kOne) return 0;
  const int64_t fraction = score % kOne;
  return (kOne - fraction * (43 * kOne - 11 * fraction) / (64 * kOne)) >> (score / kOne);
}

}  // namespace

Candidates Pruner::prune(const ParserInput& input, const WeightTable& weights, ConstTree gold,
                         Arena& arena) const {
  const ArcMatrix arcs = score_all_arcs({layout_, input, weights, {}, arena}, input, arena);
  const std::array<ConstTree, 2> always{best_projective_tree(arcs, arena), gold};
  return select_candidates(arcs, beam_, std::span(always).first(gold.empty() ? 1 : 2), arena);
}

Pruner::Gradient Pruner::study(const ParserInput& input, const WeightTable& weights, ConstTree gold,
                               Arena& arena) const {
  const size_t words = input.words.size();
  const PartScorer scorer(layout_, input, weights, {}, arena);
  const ArcMatrix arcs = score_all_arcs(scorer, input, arena);
  const size_t most_parts = words * (std::min<size_t>(words, kSmallestShare) + 1);
  BoundedList<Part> parts(arena, most_parts);
  BoundedList<Weight> steps(arena, most_parts);
  size_t wrong_heads = 0;
  for (size_t word = 1; word <= words; ++word) {
    const std::span<Score> shares = arcs.heads_of(word);
    const Score best = std::ranges::max(shares);
    wrong_heads += shares[gold[word]] < best ? 1 : 0;
    int64_t total = 0;
    for (Score& share : shares) total += share = static_cast<Score>(power_of_half(best - share));

    const auto add = [&](size_t head, int64_t share) {
      if (std::abs(share) * kSmallestShare < total) return;
      parts.push_back(input.arc(head, word));
      steps.push_back(static_cast<Weight>(kStepSize * share / total));
    };
    for (size_t head = 0; head <= words; ++head) {
      add(head, (head == gold[word] ? total : 0) - shares[head]);
    }
  }

  const KeyGroups groups = scorer.keys(parts.items(), arena);
  const std::span<KeyWeight> terms = arena.allocate<KeyWeight>(groups.keys.size());
  for (size_t part = 0, key = 0; part < parts.size(); ++part) {
    for (; key < groups.ends[part]; ++key) terms[key] = {groups.keys[key], steps.items()[part]};
  }
  return {terms, wrong_heads};
}

}  // namespace arcmix
