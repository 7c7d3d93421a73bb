#pragma once

#include "stages/stage_training.h"

namespace arcmix {

/// Reads this rank's training sentences, for any number of threads at once.
class Examples {
 public:
  /// Throws if `model` lacks any of the corpus's tags or labels.
  Examples(const EncodedCorpus& corpus, const ModelSpec& model, const TrainOptions& options,
           const Communicator& ranks);

  bool owns(uint64_t position) const;
  uint32_t length_of(uint64_t position) const { return corpus_.entry(position).words; }

  /// Nothing for a sentence that is set aside for its length.
  std::optional<EncodedSentence> read_as_given(uint64_t position, Arena& arena) const;

  /// The same as a stage learns from it, with the predictions of the `earlier` stages.
  std::optional<Example> read(uint64_t position, std::span<const StageTrainer* const> earlier,
                              Arena& arena) const;

 private:
  const EncodedCorpus& corpus_;
  const TrainOptions& options_;
  const Communicator& ranks_;
  // For each of the corpus's analyses and labels, its index in the model's list.
  std::vector<uint16_t> analysis_ids_;
  std::vector<uint16_t> label_ids_;
};

}  // namespace arcmix
