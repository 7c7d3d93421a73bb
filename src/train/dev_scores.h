#pragma once

#include "model/pipeline.h"
#include "train/job.h"

namespace arcmix {

struct DevResult {
  std::vector<DevScore> scores;
  uint64_t merit;  // The higher, the better the epoch.
};

/// A collective. Scores one stage on the dev data, with predicted tags if the model has a tagger.
DevResult score_on_dev(const Job& job, const Pipeline& pipeline, Stage stage, Arena& arena);

}  // namespace arcmix
