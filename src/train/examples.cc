#include "train/examples.h"

#include "corpus/tree.h"
#include "train/inputs.h"
#include "train/inventories.h"

namespace arcmix {

Examples::Examples(const EncodedCorpus& corpus, const ModelSpec& model, const TrainOptions& options,
                   const Communicator& ranks)
    : corpus_(corpus),
      options_(options),
      ranks_(ranks),
      analysis_ids_(indices_in(model.analyses, corpus.summary().analyses)),
      label_ids_(indices_in(model.labels, corpus.summary().labels)) {}

bool Examples::owns(uint64_t position) const {
  return owns_training_sentence(position, options_.shards, ranks_);
}

std::optional<EncodedSentence> Examples::read_as_given(uint64_t position, Arena& arena) const {
  const bool some_too_long = corpus_.summary().longest > options_.max_length;
  if (some_too_long && length_of(position) > options_.max_length) return std::nullopt;
  return corpus_.read(position, arena);
}

std::optional<Example> Examples::read(uint64_t position,
                                      std::span<const StageTrainer* const> earlier,
                                      Arena& arena) const {
  const std::optional<EncodedSentence> sentence = read_as_given(position, arena);
  if (!sentence) return std::nullopt;
  Example example{position, sentence->tokens, sentence->ids, sentence->spacing};
  for (WordIds& word : example.ids) word = {analysis_ids_[word.analysis], label_ids_[word.label]};
  keep_one_root(example.tokens);
  for (const StageTrainer* stage : earlier) stage->recall_prediction(example, arena);
  return example;
}

}  // namespace arcmix
