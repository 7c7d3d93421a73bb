#include "learn/recipe.h"

#include <cmath>
#include <mutex>

#include "model/column_usage.h"

namespace arcmix {
namespace {

uint32_t between_sizes(uint64_t words, uint32_t for_small_corpus, uint32_t for_large_corpus) {
  // IEEE square roots are correctly rounded, so this is the same on every machine.
  const auto root = [](uint64_t count) {
    return static_cast<int64_t>(std::sqrt(static_cast<double>(count)));
  };
  const int64_t small = root(20'000);
  const int64_t large = root(200'000);
  const int64_t own = std::clamp(root(words), small, large);
  return (for_small_corpus * (large - own) + for_large_corpus * (own - small)) / (large - small);
}

}  // namespace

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

uint32_t Workload::lstm_width() const {
  if (options.lstm || !options.tagger) return whole_blocks(options.lstm.value_or(0));
  if (options.preset == Preset::kAccurate) return 128;
  if (options.preset == Preset::kFast) return 32;
  return has_large_source ? 96 : 64;
}

uint32_t Workload::by_words(uint32_t for_small_corpus, uint32_t for_large_corpus) const {
  return between_sizes(words_learnt(), for_small_corpus, for_large_corpus);
}

uint32_t Workload::by_arcs(uint32_t for_small_corpus, uint32_t for_large_corpus) const {
  return between_sizes(words_learnt() - train.missing_heads, for_small_corpus, for_large_corpus);
}

Pooled::Pooled(const Workload& work, uint64_t also_words)
    : summary_(work.train), work_{work.options, summary_, work.dev, work.earlier} {
  work_.has_large_source = work.has_large_source;
  if (work.also == nullptr || also_words == 0) return;
  const CorpusSummary& also = *work.also;
  const auto share = [&](uint64_t count) {
    const __uint128_t scaled = __uint128_t{count} * std::min(also_words, also.words);
    return static_cast<uint64_t>((scaled + also.words - 1) / also.words);
  };
  for (const auto count : {&CorpusSummary::sentences, &CorpusSummary::words,
                           &CorpusSummary::sentences_with_trees, &CorpusSummary::missing_heads}) {
    summary_.*count += share(also.*count);
  }
  work_.pooled_words = share(also.words);
  for (size_t length = 0; length < also.sentences_by_length.size(); ++length) {
    summary_.sentences_by_length[length] += share(also.sentences_by_length[length]);
  }
  summary_.longest = std::max(summary_.longest, also.longest);
  summary_.largest_record = std::max(summary_.largest_record, also.largest_record);
}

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

uint64_t StageRecipe::also_words(const Workload& work) const {
  if (work.also == nullptr || (counts_arcs(work) && work.also->arcs() == 0)) return 0;
  const ColumnUsage usage(work.also->analyses);
  bool is_served = needs_from_also.none();
  for (size_t column = 0; column < needs_from_also.size(); ++column) {
    // The form `_` counts as having a lemma, so a few words prove nothing.
    is_served = is_served || (needs_from_also[column] && usage.having[column] > usage.words / 100);
  }
  return is_served ? most_from_also : 0;
}

uint64_t StageRecipe::counted_also_words(const Workload& work) const {
  constexpr uint64_t kMostCounted = 5'000'000;
  return std::min(also_words(work), kMostCounted);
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
#define ARCMIX_NAME_RECIPE(name) Named(#name, name##_recipe()),
    const std::array all{ARCMIX_STAGES(ARCMIX_NAME_RECIPE)};
#undef ARCMIX_NAME_RECIPE
    std::vector<Named> ordered;
    for (const Named& named : all) {
      if (!named.second.trains_before.empty()) continue;
      std::ranges::copy_if(all, std::back_inserter(ordered), [&](const Named& other) {
        return other.second.trains_before == named.first;
      });
      ordered.push_back(named);
    }
    return ordered;
  }();
  return recipes;
}

const StageRecipe& recipe_of(const StageRun& run) {
  const auto recipes = stage_recipes();
  return std::ranges::find(recipes, run.stage, [](const auto& named) { return named.first; })
      ->second;
}

}  // namespace arcmix
