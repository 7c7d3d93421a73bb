// What a checkpoint stores, and what makes two runs the same: on every rank, and before and after
// it.
#pragma once

#include <functional>

#include "base/reporter.h"
#include "io/files/output.h"
#include "learn/options.h"
#include "learn/recipe.h"
#include "learn/tuning.h"
#include "mixing/owned_weight.h"
#include "mixing/rounds.h"
#include "stages/model_spec.h"

namespace arcmix {

/// All that a run will do, worked out once. A checkpoint stores it, so that better defaults do not
/// change what an old checkpoint means.
struct RunPlan {
  Schedule schedule_of(const StageRun& run) const {
    if (run.batch() > 0) {
      return Schedule::of(run.draws ? run.draws->slots() : schedule.sentences,
                          schedule.dealt_shards, run.batch());
    }
    if (!run.draws) return schedule;
    return Schedule::of(run.draws->slots(), schedule.dealt_shards, run.draws->round_length);
  }
  MixingSettings mixing_of(const StageRun& run) const {
    MixingSettings own = mixing;
    if (run.draws) own.threshold = run.draws->threshold;
    return own;
  }

  /// Null if it has no run of that name.
  const StageRun* find(std::string_view name) const {
    const auto run = std::ranges::find(runs, name, &StageRun::name);
    return run == runs.end() ? nullptr : &*run;
  }
  // Each of these takes one of its own runs.
  std::span<const StageRun> before(const StageRun& run) const { return {runs.data(), &run}; }
  std::span<const StageRun> after(const StageRun& run) const {
    return {&run + 1, runs.data() + runs.size()};
  }

  bool is_main(const StageRun& run) const { return run.stage == main_stage && !run.held_out; }
  const StageRun& main_run() const { return *find(main_stage); }
  /// `--epochs` is no part of a plan, as it may change on resuming.
  uint32_t epochs_of(const StageRun& run, const TrainOptions& options) const {
    return is_main(run) ? options.epochs.value_or(run.epochs) : run.epochs;
  }

  std::vector<StageRun> runs;
  Schedule schedule;  // Of a pass over `--train`.
  MixingSettings mixing;
  bool calibrates = false;  // On dev data, or after the last run for calibration.
  /// The stage that `--epochs` and `--save-every` are for. It trains last, so that there is a whole
  /// model after each of its epochs.
  std::string main_stage{};
};

/// What a run is, as opposed to how far it has come.
struct RunDefinition {
  /// The data and options that shape the result. A field is named by its option and, after a dot,
  /// by what was measured of that option's file.
  Record identity;
  ModelSpec spec;
  RunPlan plan;
};

/// The weights that a stage's run keeps: those of its best epoch, or without dev data its last.
struct BestEpoch {
  PackedWeights weights;
  uint64_t epoch = 0;  // From 1; 0 while there are none.
  uint64_t dev_total = 0;
  Record dev_scores;
};

/// How far a run has come. With the live weights, this is all that resuming needs.
struct TrainingState {
  std::string run;                        // The name of the current one.
  std::map<std::string, BestEpoch> best;  // By the name of each run, up to the current one.
  uint64_t epoch = 0;                     // Finished in the current run.
  uint64_t round = 0;                     // Finished in the current epoch.
  EpochCounts counts;
  Record calibration;        // The last that was fitted, if any.
  bool is_finished = false;  // The model is written. A run that resumes is unfinished again.
};

using VisitLiveWeight = std::function<void(const LiveWeight&)>;

/// What a run holds beside its TrainingState.
struct LiveState {
  uint64_t steps;
  std::function<void(const VisitLiveWeight&)> for_each_weight;  // In order of key.
  std::span<const float> network;  // The state of DenseWeights, if the current run has those.
  std::function<void(ArchiveWriter&)> write_predictions;
};

/// Writes the file atomically.
void save_checkpoint(Output target, const RunDefinition& run, const TrainingState& state,
                     const LiveState& live_state);

class SectionReader;

/// Reads a checkpoint of any version in two steps, so that the run can be checked and its memory
/// planned before anything large is loaded.
class CheckpointReader {
 public:
  /// Checks only that the file is a whole checkpoint.
  explicit CheckpointReader(File file);
  ~CheckpointReader();

  const std::string& name() const { return file_.name(); }

  /// Whether its run went on to write the model.
  bool is_finished() const;

  /// The value of `--shards` for a run that gives none.
  uint32_t shards() const;

  /// Version 1 holds no plan, which is then worked out from `train` as that release did.
  RunDefinition read_definition(const CorpusSummary& train);

  /// Call once, after `read_definition`. Returns the steps in the averages.
  uint64_t read_state(const RunPlan& plan, TrainingState& state, const VisitLiveWeight& visit);
  /// Call after that, if the current run is of a network.
  void read_network(std::span<float> state);
  /// Null if it is from a release that stored none.
  ArchiveReader* open_predictions();

 private:
  File file_;
  ArchiveReader archive_;
  std::unique_ptr<SectionReader> sections_;  // Null for version 1.
  Record identity_;
};

namespace version_1 {

// A checkpoint's three parts, which must be read in this order.
RunDefinition read_run_definition(ArchiveReader& in, const CorpusSummary& train);
TrainingState read_progress(ArchiveReader& in, const RunPlan& plan);
/// Returns the steps in the averages.
uint64_t read_live_weights(ArchiveReader& in, const VisitLiveWeight& visit);

}  // namespace version_1

/// Gives the `RunDefinition::identity` of a run.
Record identify_run(const Workload& work, const std::optional<TemplateSet>& own_templates);

/// Throws unless a run with `identity` and `options` may carry on from `saved`.
void require_same_run(const RunDefinition& saved, const Record& identity,
                      const TrainOptions& options, std::string_view checkpoint_name);

/// Reads the file of `--vectors`, and throws unless `saved` began with it. An old checkpoint has
/// nothing to compare.
void require_same_vectors(const RunDefinition& saved, const TrainOptions& options,
                          std::string_view checkpoint_name, Reporter& reporter);

/// What a model tells of its training.
Record training_record(const Record& identity);

/// The options that decide which collectives a run calls, so ranks compare them before all else.
Record control_options(const TrainOptions& options);
/// All else that ranks must agree on, once the run is planned.
Record planned_settings(const RunDefinition& run, const TrainOptions& options);

/// A collective. Throws unless all ranks have the same values for the same fields.
void require_agreement(const Record& own, Communicator& ranks);

}  // namespace arcmix
