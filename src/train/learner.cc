#include "train/learner.h"

namespace arcmix {
namespace {

Weight passive_aggressive_step(std::span<const KeyWeight> difference, int32_t cost,
                               const WeightTable& weights) {
  int64_t loss = int64_t{cost} * kOne;
  int64_t norm = 0;
  for (const KeyWeight term : difference) weights.prefetch(term.key);
  for (const auto [key, count] : difference) {
    loss -= int64_t{count} * weights.find(key);
    norm += int64_t{count} * count;
  }
  if (loss <= 0 || norm == 0) return 0;
  return static_cast<Weight>(std::min<int64_t>(divide_rounded(loss, norm), kOne));
}

}  // namespace

std::span<KeyWeight> learn_from(std::span<const Mistake> mistakes, Learner learner,
                                const WeightTable& weights, Arena& arena) {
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
                            ? passive_aggressive_step(difference, mistake.cost, weights)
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
