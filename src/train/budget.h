#pragma once

#include <string>

#include "base/resources.h"
#include "train/curriculum.h"
#include "train/schedule.h"
#include "train/shared_weights.h"

namespace arcmix {

/// The size of everything large that a rank holds. All of it is allocated and touched at the start.
struct Plan {
  uint64_t total() const { return program + corpus + weights + exchange + arena; }
  std::string text(const MemoryLimit& limit) const;

  // These shape the result, so they never depend on the ranks or on a limit that was only detected.
  SharedWeights::Limits limits;  // Its `borrowed` is also a shard's quota of changes in a round.
  size_t pass_size;

  // Bytes.
  uint64_t program;
  uint64_t corpus;
  uint64_t weights;
  uint64_t exchange;
  uint64_t arena;
};

/// Works out plans for one job.
class Planner {
 public:
  /// `longest_dev` is the longest dev sentence, or 0 without dev data.
  Planner(const TrainOptions& options, const CorpusSummary& corpus, uint64_t longest_dev,
          const Description& model, const Schedule& schedule);

  /// From the corpus and an explicit `--memory` alone: what one rank could hold by itself.
  uint64_t default_max_weights() const;

  Plan plan(uint64_t max_weights, uint32_t ranks, uint64_t program_bytes) const;

  /// Throws, with the least that would do and what to change, unless `plan` fits.
  void require_fit(const Plan& plan, const MemoryLimit& limit, uint32_t ranks) const;

  /// Whether a stage's finished weights are used during training, and so need a table.
  bool needs_table(Stage stage) const;

 private:
  /// Up to `most`, and at least the smallest default, whether or not that fits.
  uint64_t largest_cap(uint64_t most, uint32_t ranks, uint64_t program_bytes,
                       uint64_t memory) const;
  size_t shard_quota(uint64_t max_weights) const;
  uint64_t weight_bytes(SharedWeights::Limits limits, uint32_t ranks) const;
  uint64_t sentence_bytes() const;

  const TrainOptions& options_;
  const CorpusSummary& corpus_;
  uint64_t longest_dev_;
  const Description& model_;
  const Schedule& schedule_;
};

}  // namespace arcmix
