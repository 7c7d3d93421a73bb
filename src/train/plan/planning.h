// From the data and the options to a run's plan. Each stage's recipe plans its own runs.
#pragma once

#include "learn/recipe.h"
#include "train/plan/checkpoint.h"

namespace arcmix {

Schedule plan_schedule(const TrainOptions& options, uint64_t sentences);

/// The default for `--max-weights` lies between these, as `--memory` allows. Both leave room for
/// all that the model of `--init-model` has.
uint64_t smallest_default_cap(const Workload& work);
uint64_t largest_default_cap(const Workload& work);

RunPlan plan_run(const Workload& work, const ModelSpec& model, uint64_t max_weights);

inline bool sets_aside_most_words(const CorpusSummary& train, uint32_t max_length) {
  return 2 * train.words_up_to(max_length) < train.words;
}

}  // namespace arcmix
