#pragma once

#include "learn/progress.h"

namespace arcmix {

/// Throws if an output cannot be written, or would destroy an input, another output, a file of
/// another kind or what an unfinished run has saved. That should show now, not after hours of
/// training.
void check_outputs(const TrainOptions& options, Progress& progress);

}  // namespace arcmix
