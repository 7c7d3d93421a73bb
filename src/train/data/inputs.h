#pragma once

#include "base/reporter.h"
#include "learn/recipe.h"
#include "model/card.h"
#include "train/plan/checkpoint.h"

namespace arcmix {

/// Everything that a run reads.
struct TrainingInputs {
  Workload workload(const TrainOptions& options) const {
    return {options, train->summary(), dev ? &dev->summary() : nullptr, earlier_model.get(),
            also ? &also->summary() : nullptr};
  }

  std::unique_ptr<EncodedCorpus> train;
  // Each of the next four is null unless the options ask for it.
  std::unique_ptr<EncodedCorpus> also;
  std::unique_ptr<EncodedCorpus> dev;
  std::unique_ptr<StoredModel> earlier_model;    // From --init-model.
  std::unique_ptr<CheckpointReader> checkpoint;  // To resume from.
  std::vector<std::string> exceptions;
  Card card;                                 // From --card.
  std::optional<TemplateSet> own_templates;  // From --features.
};

/// The ranks share the work on a corpus by these. A rank may hold no other training sentences.
inline bool owns_training_sentence(uint64_t position, uint32_t shards, const Communicator& ranks) {
  return owner_of_shard(Sharding(shards).shard_of(position), ranks.size()) == ranks.rank();
}
inline bool owns_dev_sentence(uint64_t position, const Communicator& ranks) {
  return position % ranks.size() == ranks.rank();
}

/// Replaces each treebank's folder by the files of the right part. Without dev data, the training
/// folders give theirs.
void choose_parts(TrainOptions& options, Reporter& reporter);

/// A collective. `options` take on the stages and the preset of the model of `--init-model`, and
/// the shards of the checkpoint.
TrainingInputs load_inputs(TrainOptions& options, Communicator& ranks, Reporter& reporter);

/// Reads this rank's training sentences, for any number of threads at once. Those of `--also` have
/// the positions after those of `--train`.
class Examples {
 public:
  /// Throws if `model` lacks any of the tags or labels of `--train`.
  Examples(const TrainingInputs& inputs, const ModelSpec& model, const TrainOptions& options,
           const Communicator& ranks);

  DrawOrder::Sources sources() const { return sources_; }
  bool is_from_also(uint64_t position) const { return position >= sources_.train; }
  bool owns(uint64_t position) const;
  uint32_t length_of(uint64_t position) const {
    return corpus_of(position).entry(in_source(position)).words;
  }
  /// Whether it is in the fixed sample of about so many `words` of its source.
  bool is_in_sample(uint64_t position, uint64_t words) const;

  /// Adds the sentence to `doc`, unless it is set aside for its length.
  std::optional<Example> read_as_given(uint64_t position, Doc& doc) const;
  /// Adds the sentence as a stage learns from it, with the predictions of the `earlier` stages.
  std::optional<Example> read(uint64_t position, std::span<const StageTrainer* const> earlier,
                              Doc& doc) const;

 private:
  const EncodedCorpus& corpus_of(uint64_t position) const {
    return is_from_also(position) ? *inputs_.also : *inputs_.train;
  }
  uint64_t in_source(uint64_t position) const {
    return position - (is_from_also(position) ? sources_.train : 0);
  }

  const TrainingInputs& inputs_;
  DrawOrder::Sources sources_;
  uint32_t shards_;
  const TrainOptions& options_;
  const Communicator& ranks_;
};

// What a user should know about the data before a run: warnings, and refusals by exception.

/// Says how the data is shared out, and checks its sentences, its columns and the dev data.
void check_data(const Workload& work, const RunDefinition& run, uint32_t ranks, Reporter& reporter);

/// A collective. Looks in the training data for the words of a sample of the dev sentences, so
/// under whatever name or format. It throws if most are there, and warns if many are.
void check_dev_overlap(const TrainingInputs& inputs, const TrainOptions& options,
                       Communicator& ranks, ThreadPool& pool, Reporter& reporter);

}  // namespace arcmix
