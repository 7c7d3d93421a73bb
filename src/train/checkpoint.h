#pragma once

#include <memory>

#include "model/model_file.h"
#include "train/shared_weights.h"

namespace arcmix {

/// What an epoch has done so far, on all ranks together.
struct EpochCounts {
  void add(const EpochCounts& more) {
    words += more.words;
    errors += more.errors;
    refused_changes += more.refused_changes;
    evicted += more.evicted;
  }

  uint64_t words = 0;
  uint64_t errors = 0;
  uint64_t refused_changes = 0;
  uint64_t evicted = 0;
};

/// The weights that a course keeps: those of its best epoch so far, or without dev data its last.
struct Kept {
  PackedWeights weights;
  uint64_t epoch = 0;  // From 1; 0 while there are none.
  uint64_t merit = 0;
  Settings scores;
};

/// How far a run has come. With the shared weights, this is all that resuming needs.
struct TrainingState {
  size_t course() const { return kept.size() - 1; }

  std::vector<Kept> kept = std::vector<Kept>(1);  // For each course, up to the current one.
  uint64_t epoch = 0;                             // Finished in the current course.
  uint64_t round = 0;                             // Finished in the current epoch.
  EpochCounts counts;
};

/// What a run is, as opposed to how far it has come.
struct RunIdentity {
  Settings settings;  // The data and options that shape the result, by the names that users know.
  uint64_t max_weights = 0;
  Description model;
};

/// A collective: the first rank writes the file, atomically.
void save_checkpoint(const std::string& path, const RunIdentity& run, const TrainingState& state,
                     SharedWeights& weights, Cluster& cluster);

/// Reads a checkpoint in two steps, so that the run can be checked and its memory planned before
/// anything large is loaded.
class CheckpointReader {
 public:
  explicit CheckpointReader(File file);

  const RunIdentity& run() const { return run_; }
  const std::string& name() const { return file_.name(); }

  /// Call once. `weights` must be empty, with room for `run().max_weights`.
  TrainingState restore(SharedWeights& weights);

 private:
  File file_;
  ArchiveReader in_;
  RunIdentity run_;
};

}  // namespace arcmix
