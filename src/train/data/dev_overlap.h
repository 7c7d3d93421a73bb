#pragma once

#include "train/data/inputs.h"

namespace arcmix {

/// A collective. Looks in the training data for the words of a sample of the dev sentences, so
/// under whatever name or format. It throws if most are there, and warns if many are.
void check_dev_overlap(const TrainingInputs& inputs, const TrainOptions& options,
                       Communicator& ranks, Progress& progress);

}  // namespace arcmix
