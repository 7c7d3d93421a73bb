#pragma once

#include <atomic>

#include "train/lessons.h"
#include "train/mixer.h"

namespace arcmix {

/// The one training loop, for every stage and any number of ranks:
///
///   for each course, epoch and round:
///     each of this rank's shards takes its steps, starting from the mixed weights;
///     all ranks mix their shards' changes.
class Trainer {
 public:
  /// Allocates all that the job's plan names, and restores its checkpoint if it has one. No
  /// collective. Setting `stop` on any rank makes all save a checkpoint and stop.
  Trainer(Job& job, const std::atomic<bool>& stop);

  /// A collective. Writes the model and returns true, unless it was stopped.
  bool run();

 private:
  struct Shard {
    uint32_t number;
    ShardOrder order;
  };

  /// What the ranks agreed on at the end of a round.
  struct Requests {
    bool stop;
    bool checkpoint;
  };

  const Course& course() const { return job_.courses[state_.course()]; }
  bool is_scored() const { return job_.dev && !course().fold; }
  uint64_t epoch_key() const { return state_.course() << 32 | state_.epoch; }

  void start_course();
  bool run_epoch();
  Requests run_round(EpochCosts& costs);
  void finish_epoch(EpochCosts costs);
  PackedWeights snapshot();
  void put_to_use(size_t finished_course);
  void write_checkpoint();
  void write_model(const Kept& last, const std::string& path);

  Job& job_;
  const std::atomic<bool>& stop_;
  Pipeline pipeline_;
  Lessons lessons_;
  SharedWeights weights_;
  std::vector<Shard> shards_;
  Outbox outbox_;
  Mixer mixer_;
  Arena arena_;
  TrainingState state_;
  Stopwatch since_checkpoint_;
};

}  // namespace arcmix
