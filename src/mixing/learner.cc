#include "mixing/learner.h"

#include <numeric>

namespace arcmix {
namespace {

int64_t total_weight(std::span<const Key> keys, const WeightView& weights, Arena& arena) {
  constexpr uint32_t kGroup = 128;  // Few enough that their sum cannot overflow.
  const Arena::Scope scope(arena);
  const std::span<uint32_t> ends = arena.allocate<uint32_t>(keys.size() / kGroup + 1);
  for (size_t i = 0; i < ends.size(); ++i) ends[i] = std::min((i + 1) * kGroup, keys.size());
  const std::span<Weight> sums = arena.allocate<Weight>(ends.size());
  weights.sum_groups(keys, ends, sums);
  return std::accumulate(sums.begin(), sums.end(), int64_t{0});
}

Weight passive_aggressive_step(const Mistake& mistake, std::span<const KeyWeight> difference,
                               const WeightView& weights, Arena& arena) {
  const int64_t lead = mistake.lead ? *mistake.lead
                                    : total_weight(mistake.chosen, weights, arena) -
                                          total_weight(mistake.wanted, weights, arena);
  const int64_t loss = int64_t{mistake.cost} * kOne + lead;
  int64_t norm = 0;
  for (const KeyWeight term : difference) norm += int64_t{term.weight} * term.weight;
  if (loss <= 0 || norm == 0) return 0;
  return static_cast<Weight>(std::min<int64_t>(divide_rounded(loss, norm), kOne));
}

}  // namespace

std::span<KeyWeight> learn_from(std::span<const Mistake> mistakes, Learner learner,
                                const WeightView& weights, Arena& arena) {
  size_t capacity = 0;
  for (const Mistake& mistake : mistakes) capacity += mistake.wanted.size() + mistake.chosen.size();
  const std::span<KeyWeight> terms = arena.allocate<KeyWeight>(capacity);

  auto end = terms.begin();
  for (const Mistake& mistake : mistakes) {
    auto next = end;
    for (const Key key : mistake.wanted) *next++ = {key, 1};
    for (const Key key : mistake.chosen) *next++ = {key, -1};
    const std::span<KeyWeight> difference = sum_by_key({end, next}, arena);
    const Weight step = learner == Learner::kPassiveAggressive
                            ? passive_aggressive_step(mistake, difference, weights, arena)
                            : kPerceptronStep;
    if (step == 0) continue;
    for (KeyWeight& term : difference) {
      term.weight = static_cast<Weight>(
          std::clamp<int64_t>(int64_t{term.weight} * step, -kMaxWeight, kMaxWeight));
    }
    end += std::ssize(difference);
  }
  const std::span<KeyWeight> change(terms.begin(), end);
  return mistakes.size() > 1 ? sum_by_key(change, arena) : change;
}

}  // namespace arcmix
