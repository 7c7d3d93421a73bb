#pragma once

#include "train/inputs.h"

namespace arcmix {

/// A collective. Warns if the training data holds the dev data, under whatever name or format, by
/// looking for the words of a sample of its sentences.
void check_dev_overlap(const TrainingInputs& inputs, const TrainOptions& options,
                       Communicator& ranks, Progress& progress);

}  // namespace arcmix
