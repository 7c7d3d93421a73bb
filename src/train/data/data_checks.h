// What a user should know about the data before a run: warnings, and refusals by exception.
#pragma once

#include "train/plan/checkpoint.h"
#include "learn/progress.h"

namespace arcmix {

/// Says how the data is shared out, and checks its sentences, its columns and the dev data.
void check_data(const Workload& work, const RunDefinition& run, uint32_t ranks, Progress& progress);

/// Which is refused.
inline bool sets_aside_most_words(const CorpusSummary& train, uint32_t max_length) {
  return 2 * train.words_up_to(max_length) < train.words;
}

}  // namespace arcmix
