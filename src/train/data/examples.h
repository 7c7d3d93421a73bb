#pragma once

#include "train/data/inputs.h"

namespace arcmix {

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
  /// The same as a stage learns from it, with the predictions of the `earlier` stages.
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
  const TrainOptions& options_;
  const Communicator& ranks_;
};

}  // namespace arcmix
