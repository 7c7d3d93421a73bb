#pragma once

#include "train/data/inputs.h"

namespace arcmix {

/// A collective. All threads and ranks encode the sources of `--also` as one corpus, which has only
/// what can teach a model of `inputs.train`, and says what it leaves out. It refuses a source whose
/// conventions plainly differ. This rank must hold all sentences of `inputs.train` and
/// `inputs.dev`.
std::unique_ptr<EncodedCorpus> load_also(const TrainingInputs& inputs, const TrainOptions& options,
                                         Communicator& ranks, Progress& progress);

}  // namespace arcmix
