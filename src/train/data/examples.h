#pragma once

#include "learn/recipe.h"

namespace arcmix {

/// Reads this rank's training sentences, for any number of threads at once.
class Examples {
 public:
  /// Throws if `model` lacks any of the corpus's tags or labels.
  Examples(const EncodedCorpus& corpus, const ModelSpec& model, const TrainOptions& options,
           const Communicator& ranks);

  bool owns(uint64_t position) const;
  uint32_t length_of(uint64_t position) const { return corpus_.entry(position).words; }

  /// Adds the sentence to `doc`, unless it is set aside for its length.
  std::optional<Example> read_as_given(uint64_t position, Doc& doc) const;
  /// The same as a stage learns from it, with the predictions of the `earlier` stages.
  std::optional<Example> read(uint64_t position, std::span<const StageTrainer* const> earlier,
                              Doc& doc) const;

 private:
  const EncodedCorpus& corpus_;
  const TrainOptions& options_;
  const Communicator& ranks_;
};

}  // namespace arcmix
