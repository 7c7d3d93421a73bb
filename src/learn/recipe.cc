#include "learn/recipe.h"

namespace arcmix {

uint64_t Workload::inherited_weights() const {
  if (earlier == nullptr) return 0;
  size_t most = 0;
  for (const auto& [stage, weights] : earlier->weights) most = std::max(most, weights.size());
  return most;
}

uint64_t Workload::words_learnt() const {
  constexpr uint64_t kMost = uint64_t{1} << 48;
  return train.words + (earlier ? earlier->provenance.training.number("words", 0, kMost) : 0);
}

Regularisation Step::regularisation() const {
  if (learner != Learner::kPassiveAggressive) return {};
  return {kOne, draw, run.feature_dropout * (UINT32_MAX / 100), run.word_dropout};
}

void StageCounts::add(StageCounts& more) {
  std::ranges::transform(tally.counts(), more.tally.counts(), tally.counts().begin(), std::plus());
  std::ranges::transform(own, more.own, own.begin(), std::plus());
}

void StageCounts::sum_over(Communicator& ranks) {
  ranks.sum(tally.counts());
  ranks.sum(own);
}

DevResult dev_result_of(const Tally& tally, std::initializer_list<Metric> metrics) {
  DevResult result;
  for (const Metric metric : metrics) {
    const std::optional<double> percent = tally.percent(metric);
    if (!percent) continue;
    result.scores.push_back({kMetricNames[index_of(metric)],
                             metric == Metric::kTags ? "tags" : kMetricTitles[index_of(metric)],
                             *percent});
    result.total += tally.right(metric);
  }
  return result;
}

std::span<const std::pair<std::string_view, StageRecipe>> stage_recipes() {
  static const auto recipes = [] {
    using Named = std::pair<std::string_view, StageRecipe>;
    std::vector<Named> ordered;
    const auto add = [&](std::string_view name, const StageRecipe& recipe) {
      ordered.emplace(std::ranges::find(ordered, recipe.trains_before, &Named::first), name,
                      recipe);
    };
#define ARCMIX_ADD_RECIPE(name) add(#name, name##_recipe());
    ARCMIX_STAGES(ARCMIX_ADD_RECIPE)
#undef ARCMIX_ADD_RECIPE
    return ordered;
  }();
  return recipes;
}

}  // namespace arcmix
