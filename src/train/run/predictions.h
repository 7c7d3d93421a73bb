#pragma once

#include "learn/walk.h"
#include "train/data/inputs.h"

namespace arcmix {

/// What finished runs have predicted for the training sentences, for later runs to learn from. The
/// stages keep it on disk, each rank for its own sentences. For a checkpoint, the first rank also
/// collects it for the corpus's first sentences, and a run that resumes makes only the rest again.
class Predictions {
 public:
  using Stages = ByStage<std::unique_ptr<StageTrainer>>;

  /// All arguments must outlive it.
  Predictions(const Examples& examples, const Stages& stages, Communicator& ranks)
      : examples_(examples), stages_(stages), ranks_(ranks) {}

  /// A collective. Applies a finished run, whose weights are in the pipeline, on top of the
  /// `earlier` stages' predictions.
  void make(const StageRun& run, std::span<const StageTrainer* const> earlier, DocPool& docs,
            Reporter& reporter);
  /// A collective. Makes a run's predictions ready for `write`.
  void collect(const StageRun& run);

  /// On the first rank.
  void write(ArchiveWriter& out) const;
  /// Takes what `write` wrote after the runs that are `finished`.
  void read(ArchiveReader& in, std::span<const StageRun> finished);

 private:
  uint64_t sentences() const { return examples_.sources().train + examples_.sources().also; }
  uint64_t sentences_in_checkpoint() const;
  bool is_predicted_here(const StageRun& run, uint64_t position) const;
  /// The sentences at the start for which the run's predictions came from a checkpoint.
  uint64_t restored_for(const StageRun& run) const;

  const Examples& examples_;
  const Stages& stages_;
  Communicator& ranks_;
  std::span<const StageRun> restored_runs_;
  uint64_t restored_sentences_ = 0;
};

}  // namespace arcmix
