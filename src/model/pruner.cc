#include "model/pruner.h"

#include "decode/eisner.h"
#include "decode/head_automata.h"

namespace arcmix {
namespace {

constexpr Weight kStepSize = kOne / 4;

/// A head with less than one in so many of the probability is not worth an update.
constexpr int64_t kSmallestShare = 32;

/// Ordinary text stays far below this. It bounds the parser's memory for a long list, where a few
/// words could each head all the others.
constexpr size_t most_steps(size_t words) { return words * words / 4 + 128 * words; }

/// A crossing arc is in no good projective tree, so there an arc may also stand by its own score.
void favour_likely_heads(const ArcMatrix& arcs, const ArcMatrix& best_with) {
  constexpr Score kPenalty = kOne;
  const Score best_tree = std::ranges::max(best_with.heads_of(1));
  for (size_t word = 1; word <= arcs.words(); ++word) {
    const Score offset = best_tree - std::ranges::max(arcs.heads_of(word)) - kPenalty;
    for (size_t head = 0; head <= arcs.words(); ++head) {
      best_with.at(head, word) = std::max(best_with.at(head, word), arcs.at(head, word) + offset);
    }
  }
}

/// 2 to the power of minus `score`, times kOne. A parabola is within 0.4% on each octave.
int64_t power_of_half(Score score) {
  if (score >= 16 * kOne) return 0;
  const int64_t fraction = score % kOne;
  return (kOne - fraction * (43 * kOne - 11 * fraction) / (64 * kOne)) >> (score / kOne);
}

}  // namespace

/// Arcs that are too long get the lowest score, unless they are in `gold`.
ArcMatrix Pruner::score_arcs(const PartScorer& scorer, const ParserInput& input, ConstTree gold,
                             Arena& arena) const {
  const auto words = static_cast<ptrdiff_t>(input.words.size());
  const ArcMatrix arcs(words, -2 * part_score_limit(words), arena);
  const Arena::Scope scope(arena);
  const std::span<Part> parts = arena.allocate<Part>(words * words + 1);
  size_t count = 0;
  for (ptrdiff_t word = 1; word <= words; ++word) {
    arcs.at(word, word) = kImpossible;
    parts[count++] = input.arc(0, word);
    const uint32_t tag = input.words[word][Attribute::kCoarse];
    const ptrdiff_t wanted = gold.empty() ? 0 : gold[word];
    const auto consider = [&](ptrdiff_t head, ptrdiff_t length) {
      const size_t slot =
          ArcLengths::slot_of(input.words[head][Attribute::kCoarse], tag, head < word);
      parts[count] = input.arc(head, word);
      count += (std::min<ptrdiff_t>(length, ArcLengths::kAnyLength) <= longest_arcs_[slot]) |
               (head == wanted);
    };
    for (ptrdiff_t head = 1; head < word; ++head) consider(head, word - head);
    for (ptrdiff_t head = word + 1; head <= words; ++head) consider(head, head - word);
  }
  const std::span<const Score> scores = scorer.scores(parts.first(count), arena);
  for (size_t i = 0; i < count; ++i) arcs.at(parts[i].head, parts[i].dependent) = scores[i];
  return arcs;
}

Candidates Pruner::prune(const ParserInput& input, const Summable& weights, ConstTree gold,
                         Arena& arena) const {
  const CandidateRoom room(input.words.size(), beam_, arena);
  const Arena::Scope scope(arena);
  const ArcMatrix arcs = score_arcs({layout_, input, weights, {}, arena}, input, {}, arena);
  const auto [best_tree, best_with] = max_marginals(arcs, arena);
  if (crossing_) favour_likely_heads(arcs, best_with);
  const std::array<ConstTree, 2> always{best_tree, gold};
  const size_t words = input.words.size();
  for (Beam beam = beam_;; beam.most_heads /= 2) {
    const Candidates candidates =
        select_candidates(best_with, beam, std::span(always).first(gold.empty() ? 1 : 2), room);
    if (beam.most_heads == 0 || HeadAutomata::steps_for(candidates, arena) <= most_steps(words))
      return candidates;
  }
}

Pruner::Gradient Pruner::study(const ParserInput& input, const Summable& weights, ConstTree gold,
                               Arena& arena) const {
  const size_t words = input.words.size();
  const PartScorer scorer(layout_, input, weights, {}, arena);
  const ArcMatrix own_scores = score_arcs(scorer, input, gold, arena);

  // Max-marginals stand in for marginals, so that the weights learn to lean on the tree's shape.
  const ArcMatrix arcs = crossing_ ? own_scores : max_marginals(own_scores, arena).best_with;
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
