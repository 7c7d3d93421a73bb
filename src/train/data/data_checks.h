// What a user should know about the data before a run: warnings, and refusals by exception.
#pragma once

#include "learn/progress.h"
#include "train/plan/checkpoint.h"

namespace arcmix {

/// Says how the data is shared out, and checks its sentences, its columns and the dev data.
void check_data(const Workload& work, const RunDefinition& run, uint32_t ranks, Progress& progress);

/// Which is refused.
}  // namespace arcmix
