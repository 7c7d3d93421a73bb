// What a user should know about the data before a run: warnings, and refusals by exception.
#pragma once

#include "train/options.h"
#include "train/progress.h"

namespace arcmix {

/// Sentences that are too long to train on, and words that look untokenised.
void check_sentences(const CorpusSummary& train, const TrainOptions& options, Progress& progress);

/// Columns that only part of the training data fills.
void check_columns(const CorpusSummary& train, const Description& model, Progress& progress);

/// Dev data whose scores would say little about the model, and so pick its best epoch blindly.
void check_dev(const CorpusSummary& dev, const std::string& name, const Description& model,
               Progress& progress);

}  // namespace arcmix
