#pragma once

#include "corpus/encoded_corpus.h"
#include "train/budget.h"
#include "train/checkpoint.h"
#include "train/progress.h"

namespace arcmix {

/// Everything that is settled before training starts. Making one is a collective that reads and
/// checks all input, makes sure that the ranks agree and that the run fits, and allocates nothing
/// large. Whatever is wrong comes as a SharedFailure.
class Job {
 public:
  Job(TrainOptions given, Cluster& ranks, Progress& reporter);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  bool owns_shard(uint32_t shard) const { return shard % cluster.size() == cluster.rank(); }
  bool owns_sentence(uint64_t position) const {
    return owns_shard(Sharding(options.shards).shard_of(position));
  }
  bool owns_dev(uint64_t position) const { return position % cluster.size() == cluster.rank(); }
  const Schedule& schedule() const { return *schedule_; }
  Planner planner() const;

  TrainOptions options;
  Cluster& cluster;
  Progress& progress;

  std::unique_ptr<EncodedCorpus> train;
  std::unique_ptr<EncodedCorpus> dev;            // May be null, like the next two.
  std::unique_ptr<ModelData> earlier_model;      // From --init-model.
  std::unique_ptr<CheckpointReader> checkpoint;  // To resume from.
  RunIdentity run;
  std::vector<Course> courses;
  MemoryLimit memory_limit;
  Plan plan{};

 private:
  void check_outputs() const;
  void load_corpora();
  void report_corpus() const;
  void check_data() const;
  void identify_run();
  void require_agreement(const Settings& settings);
  void check_checkpoint() const;
  void limit_arc_lengths();
  void plan_memory();

  std::unique_ptr<Schedule> schedule_;
  std::optional<TemplateSet> own_templates_;
};

}  // namespace arcmix
