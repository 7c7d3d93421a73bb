#include "learn/recipe.h"

#include <mutex>

#include "format/summary.h"

namespace arcmix {

void CountingPass::walk(const std::function<void(const Example&)>& visit) const {
  std::mutex one_at_a_time;
  walk_at_once([&](const Example& sentence, Worker& /*worker*/) {
    const std::lock_guard lock(one_at_a_time);
    visit(sentence);
  });
}

CountingPass CountingPass::without_also() const {
  CountingPass pass = *this;
  pass.also_words = 0;
  return pass;
}

uint64_t NamedRecipe::also_words(const Workload& work) const {
  if (work.also == nullptr || (counts_arcs(work) && work.also->arcs() == 0)) return 0;
  if (learns_from_spacing && !work.options.also_spacing) return 0;
  const ColumnUsage usage(work.also->analyses);
  bool is_served = needs_from_also.none();
  for (size_t column = 0; column < needs_from_also.size(); ++column) {
    // The form `_` counts as having a lemma, so a few words prove nothing.
    is_served = is_served || (needs_from_also[column] && usage.having[column] > usage.words / 100);
  }
  return is_served ? most_words_from_also(stage) : 0;
}

void DevSentence::add_tags_to(Tally& tally, ColumnSet columns, Arena& arena) const {
  for (Row& row : gold) {
    if (!columns[kUposColumn]) row.upos = {};
    if (!columns[kXposColumn]) row.xpos = {};
    if (!columns[kFeatsColumn]) row.feats = {};
  }
  add_to(tally, arena);
}

Regularisation Step::regularisation() const {
  if (learner != Learner::kPassiveAggressive) return {};
  return {static_cast<Weight>(kOne * run.cost_percent / 100), draw,
          run.feature_dropout * (UINT32_MAX / 100), run.word_dropout};
}

void StageCounts::add(StageCounts& more) {
  std::ranges::transform(tally.counts(), more.tally.counts(), tally.counts().begin(), std::plus());
  std::ranges::transform(own, more.own, own.begin(), std::plus());
}

void StageCounts::sum_over(Communicator& ranks) {
  std::vector<uint64_t> all(own.begin(), own.end());
  std::ranges::copy(tally.counts(), std::back_inserter(all));
  ranks.sum(all);
  std::ranges::copy(std::span(all).first(own.size()), own.begin());
  std::ranges::copy(std::span(all).subspan(own.size()), tally.counts().begin());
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

std::span<const NamedRecipe> stage_recipes() {
  static const auto recipes = [] {
#define ARCMIX_NAME_RECIPE(name) NamedRecipe{name##_recipe(), #name},
    const std::array all{ARCMIX_STAGES(ARCMIX_NAME_RECIPE)};
#undef ARCMIX_NAME_RECIPE
    std::vector<NamedRecipe> ordered;
    for (const NamedRecipe& recipe : all) {
      if (!recipe.trains_before.empty()) continue;
      std::ranges::copy_if(all, std::back_inserter(ordered), [&](const NamedRecipe& other) {
        return other.trains_before == recipe.stage;
      });
      ordered.push_back(recipe);
    }
    return ordered;
  }();
  return recipes;
}

const StageRecipe& recipe_of(const StageRun& run) {
  return *std::ranges::find(stage_recipes(), run.stage, &NamedRecipe::stage);
}

}  // namespace arcmix
