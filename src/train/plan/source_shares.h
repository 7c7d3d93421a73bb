#pragma once

#include "learn/recipe.h"

namespace arcmix {

/// How an epoch is shared between `--train` and `--also`, in a run that draws at most `most_words`
/// from `--also` in all. Only `train`, `also` and `lean` are set.
Draws share_out(const Workload& work, uint32_t epochs, uint64_t most_words);

/// What a run takes from each source, for the user.
std::string describe_shares(const Workload& work, const StageRun& run, uint32_t epochs);

}  // namespace arcmix
