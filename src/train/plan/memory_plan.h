#pragma once

#include "base/resources.h"
#include "learn/recipe.h"
#include "train/plan/checkpoint.h"

namespace arcmix {

/// The bytes of everything large that a rank holds. All of it is allocated and touched at the
/// start.
struct MemoryPlan {
  uint64_t total() const { return program + corpus + weights + exchange + arenas(); }
  uint64_t arenas() const;
  /// With a reserve for small buffers, and for the rare sentence that outgrows an arena.
  uint64_t needed() const;
  std::string text(const MemoryLimit& limit, uint64_t max_weights) const;

  uint64_t program;  // With all that it has read so far.
  uint64_t corpus;
  uint64_t weights;
  uint64_t exchange;
  uint64_t arena;  // Of each thread.
  unsigned threads;
};

MemoryPlan plan_memory(const Workload& work, const ModelSpec& model, const RunPlan& plan,
                       Parallelism parallelism, uint64_t program_bytes);

/// What `program` is taken to be where a result depends on it, and so no measurement may be used.
uint64_t program_allowance(const Workload& work, const ModelSpec& model);

/// The weights that each stage's table must have room for. A stage has none unless its finished
/// weights are used during training.
ByStage<uint64_t> table_sizes(const RunPlan& plan, bool has_dev);

}  // namespace arcmix
