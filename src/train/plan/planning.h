// From the data and the options to a model's spec, a run's plan and its memory. The weights are
// fitted to an explicit --memory, and the threads to what is left. learn/tuning.h has the numbers.
#pragma once

#include "base/reporter.h"
#include "base/resources.h"
#include "learn/recipe.h"
#include "train/plan/checkpoint.h"

namespace arcmix {

/// Gives `options` the stages and preset of the model of `--init-model`. Throws if they ask for
/// others.
void inherit_options(const StoredModel& earlier, TrainOptions& options);

/// `own_templates` come from `--features`. The templates, columns and numbering of labels and tags
/// of an earlier model carry over.
ModelSpec design_model(const Workload& work, const std::optional<TemplateSet>& own_templates,
                       Reporter& reporter);

Schedule plan_schedule(const Workload& work, uint64_t sentences);

/// The default for `--max-weights` lies between these, as `--memory` allows. Both leave room for
/// all that the model of `--init-model` has.
uint64_t smallest_default_cap(const Workload& work);
uint64_t largest_default_cap(const Workload& work);

RunPlan plan_run(const Workload& work, const ModelSpec& model, uint64_t max_weights);

/// Rough times on one thread, in microseconds, for telling the user how much of the work is left.
class TimeEstimate {
 public:
  TimeEstimate(const Workload& work, const RunPlan& plan) : work_(work), plan_(plan) {}

  /// The time of one walk of the counting pass.
  double of_counting(uint64_t also_words) const;
  /// The time of an epoch, without scoring it on the dev data.
  double of_epoch(const StageRun& run) const;
  double of_dev_scores(const StageRun& run) const;
  /// The time of applying a finished run to the sentences that later runs learn from.
  double of_predictions(const StageRun& run) const;
  /// The time of whole runs, with their dev scores and predictions.
  double of_runs(std::span<const StageRun> runs) const;

 private:
  double per_word(const StageRun& run) const { return microseconds_per_word(run.stage, work_); }

  Workload work_;
  const RunPlan& plan_;
};

inline bool sets_aside_most_words(const CorpusSummary& train, uint32_t max_length) {
  return 2 * train.words_up_to(max_length) < train.words;
}

/// The bytes of everything large that a rank holds. All of it is allocated and touched at the
/// start.
struct MemoryPlan {
  uint64_t total() const { return program + corpus + weights + exchange + arenas(); }
  uint64_t arenas() const;
  /// The total, with a reserve for small buffers and for the rare sentence that outgrows an arena.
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

/// Plans a run whose cap on weights is what one rank could hold by itself within `--memory`.
RunPlan plan_within_budget(const Workload& work, const ModelSpec& model);

/// What this rank has to work with.
struct Machine {
  MemoryLimit limit;
  Parallelism parallelism;
  uint64_t resident_bytes;
  uint64_t peak_resident_bytes;  // Reading a long sentence may have taken more than training will.
};

/// The memory plan with as many of the machine's threads as fit, and at least one.
MemoryPlan fit_threads(const Workload& work, const RunDefinition& run, const Machine& machine);

/// Throws unless the run fits on one thread. Each change that the message advises has been planned,
/// and fits. A run that is `resumed` can change nothing but its memory.
void require_fit(const Workload& work, const RunDefinition& run, const Machine& machine,
                 bool resumed);

struct Resources {
  MemoryPlan memory;
  KeyBins bins;
};

/// A collective. Measures the machine, shows the memory plan, and requires that it fits.
Resources claim_resources(const Workload& work, const RunDefinition& run, bool resumed,
                          Communicator& ranks, Reporter& reporter);

/// For each rank: `--memory`, or else its share of what the node allows.
MemoryLimit memory_limit_for(const TrainOptions& options, uint32_t ranks_on_node);

}  // namespace arcmix
