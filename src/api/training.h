#pragma once

#include "api/train_options.h"
#include "arcmix/train.h"
#include "train/run/output_checks.h"
#include "train/run/train.h"

namespace arcmix {

// Training, for the fronts. The command calls the `train` that takes a Communicator.

/// What a program that trains in its own process hears, as in `Training`. Options are still marked.
struct TrainingListener {
  Warn on_progress;
  Warn on_warning;
  std::function<void(const std::string& json)> on_epoch;
  Pulse poll;
};

/// Trains alone. The sentences may be null; `options` need not be settled.
void train_in_process(TrainOptions options, const std::vector<Sentence>* train_sentences,
                      const std::vector<Sentence>* dev_sentences, const TrainingListener& listener);

}  // namespace arcmix
