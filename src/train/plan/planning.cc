#include "train/plan/planning.h"

#include <algorithm>

namespace arcmix {
namespace {

/// The distinct weights that a shard changes grow more slowly than the words that it sees. The
/// factors leave several times what the presets use.
uint64_t shard_quota(const DataSize& size, const Schedule& schedule, uint64_t max_weights) {
  constexpr uint64_t kForOneSentence = 16384;
  constexpr uint64_t kPerWordOfTheLongest = 100;
  constexpr uint64_t kPerRootOfWords = 1024;
  constexpr uint64_t kPerWord = 16;
  constexpr uint64_t kSmallestQuota = 4096;
  const uint64_t words = schedule.round_steps * (size.usable_words / size.sentences + 1);
  const uint64_t longest = std::max(kForOneSentence, kPerWordOfTheLongest * size.longest_usable);
  return std::min(longest + kPerRootOfWords * square_root(words) + kPerWord * words,
                  std::max(max_weights, kSmallestQuota));
}

/// A small share of the cap, since the tables need room for a whole pass of new keys.
uint64_t pass_size(uint64_t max_weights, uint64_t most_in_a_round) {
  constexpr uint64_t kShareOfCap = 32;
  constexpr uint64_t kSmallest = uint64_t{1} << 13;
  constexpr uint64_t kLargest = uint64_t{1} << 19;
  return std::min(std::clamp(max_weights / kShareOfCap, kSmallest, kLargest), most_in_a_round);
}

/// Eviction may leave as little as seven tenths of the cap.
uint64_t room_for_inherited(const Workload& work) { return work.inherited_weights() * 10 / 7; }

std::vector<StageRun>::iterator first_run_on_arcs(std::vector<StageRun>& runs) {
  return std::ranges::find_if(runs,
                              [](const StageRun& run) { return recipe_of(run).learns_from_arcs; });
}

bool has_partial_trees(const Workload& work) {
  const auto has_gaps = [](const CorpusSummary* corpus) {
    return corpus != nullptr && corpus->sentences_with_trees < corpus->sentences;
  };
  return has_gaps(&work.train) || has_gaps(work.dev) || has_gaps(work.also);
}

std::vector<StageRun> plan_stage(const Workload& work, const NamedRecipe& recipe,
                                 const ModelSpec& model, uint64_t max_weights) {
  const uint64_t also_words = recipe.also_words(work);
  const Tuning of_words(work, also_words);
  const Tuning own(work, recipe.counts_arcs(work) ? of_words.size.of_arcs_alone() : of_words.size);
  std::vector<StageRun> runs = own.runs_of(recipe.stage, model, max_weights);
  if (also_words == 0) return runs;
  for (StageRun& run : runs) {
    Draws& draws = run.draws.emplace(own.draws_of(run, also_words));
    draws.round_length = plan_schedule(work, draws.slots()).round_length();
    draws.threshold = of_words.mixing_threshold();
  }
  return runs;
}

void add_calibration_runs(std::vector<StageRun>& runs, const Tuning& tuning) {
  const auto first = first_run_on_arcs(runs);
  std::vector<StageRun> for_calibration(first, runs.end());
  for (StageRun& run : for_calibration) run = tuning.for_calibration(run);
  runs.insert(first, for_calibration.begin(), for_calibration.end());
}

}  // namespace

Schedule plan_schedule(const Workload& work, uint64_t sentences) {
  return Schedule::of(sentences, work.shards(),
                      work.options.mix_every.value_or(default_round_length(sentences)));
}

uint64_t smallest_default_cap(const Workload& work) {
  return std::min(kSmallestDefaultCap + room_for_inherited(work), kMostWeights);
}

uint64_t largest_default_cap(const Workload& work) {
  return std::min(Tuning(work).weight_cap() + room_for_inherited(work), kMostWeights);
}

RunPlan plan_run(const Workload& work, const ModelSpec& model, uint64_t max_weights) {
  RunPlan plan{{},
               plan_schedule(work, work.train.sentences),
               {work.options.mixing, max_weights, 0, 0, Tuning(work, 0).mixing_threshold()}};
  for (const NamedRecipe& recipe : stage_recipes()) {
    if (!model.has(recipe.stage)) continue;
    std::ranges::move(plan_stage(work, recipe, model, max_weights), std::back_inserter(plan.runs));
  }
  const Tuning all(work);
  uint32_t round_shards = 0;
  for (const StageRun& run : plan.runs) {
    if (run.batch() > 0) continue;
    const Schedule schedule = plan.schedule_of(run);
    round_shards = std::max(round_shards, schedule.round_shards);
    plan.mixing.shard_quota =
        std::max(plan.mixing.shard_quota, shard_quota(all.size, schedule, max_weights));
  }
  plan.mixing.pass_size = pass_size(max_weights, plan.mixing.shard_quota * round_shards);
  if (has_partial_trees(work)) {
    std::stable_partition(first_run_on_arcs(plan.runs), plan.runs.end(),
                          [](const StageRun& run) { return recipe_of(run).completes_trees; });
  }
  plan.main_stage = model.parses() ? "parser" : "tagger";
  std::stable_partition(plan.runs.begin(), plan.runs.end(),
                        [&](const StageRun& run) { return !plan.is_main(run); });
  plan.calibrates = model.parses();
  if (plan.calibrates && work.dev == nullptr) add_calibration_runs(plan.runs, all);
  return plan;
}

double TimeEstimate::of_counting(uint64_t also_words) const {
  const uint64_t from_also = work_.also ? std::min(also_words, work_.also->words) : 0;
  return static_cast<double>(work_.train.words + from_also);
}

double TimeEstimate::of_epoch(const StageRun& run) const {
  const auto words = [&](uint64_t sentences, const CorpusSummary& source) {
    return static_cast<double>(sentences) / static_cast<double>(source.sentences) *
           static_cast<double>(std::min(source.words, run.sample_words));
  };
  double all = words(run.draws ? run.draws->train : work_.train.sentences, work_.train);
  if (run.draws && work_.also != nullptr) all += words(run.draws->also, *work_.also);
  return per_word(run) * (run.held_out ? all - all / run.held_out->count : all);
}

double TimeEstimate::of_dev_scores(const StageRun& run) const {
  if (work_.dev == nullptr || run.held_out) return 0;
  // Scoring a stage runs the stages before it too.
  constexpr double kPerWordBefore = 5;
  return (kPerWordBefore + per_word(run) / 2) * static_cast<double>(work_.dev->words);
}

double TimeEstimate::of_predictions(const StageRun& run) const {
  if (!run.feeds_later_runs) return 0;
  const uint64_t words = std::min(work_.train.words, run.sample_words) +
                         (work_.also ? std::min(work_.also->words, run.sample_words) : 0);
  return per_word(run) / 2 * static_cast<double>(words) / (run.held_out ? run.held_out->count : 1);
}

double TimeEstimate::of_runs(std::span<const StageRun> runs) const {
  double total = 0;
  for (const StageRun& run : runs) {
    total += plan_.epochs_of(run, work_.options) * (of_epoch(run) + of_dev_scores(run)) +
             of_predictions(run);
  }
  return total;
}

}  // namespace arcmix
