#include "train/data/examples.h"

#include "doc/tree.h"

namespace arcmix {

Examples::Examples(const TrainingInputs& inputs, const ModelSpec& model,
                   const TrainOptions& options, const Communicator& ranks)
    : inputs_(inputs),
      sources_{inputs.train->summary().sentences,
               inputs.also ? inputs.also->summary().sentences : 0},
      options_(options),
      ranks_(ranks) {
  const EncodedCorpus& corpus = *inputs.train;
  const Inventory known(model.schema, model.analyses, model.labels);
  const auto lacks_tags = [&](const Analysis& tags) {
    return known.find_analysis(Inventory::hash_of(tags.upos, tags.xpos, tags.feats)) == kUnlisted;
  };
  const auto lacks_label = [&](const Label& label) {
    return known.find_label(label.name) == kUnlisted;
  };
  if (std::ranges::any_of(corpus.summary().analyses, lacks_tags) ||
      std::ranges::any_of(corpus.summary().labels, lacks_label)) {
    fail("the checkpoint does not fit the training data");
  }
}

bool Examples::owns(uint64_t position) const {
  return owns_training_sentence(in_source(position), options_.shards, ranks_);
}

bool Examples::is_in_sample(uint64_t position, uint64_t words) const {
  constexpr uint64_t kNeighbours = 32;  // They are sampled together, for the disk's sake.
  const uint64_t all = corpus_of(position).summary().words;
  return words >= all || hash_number(position / kNeighbours, 1) % all < words;
}

std::optional<Example> Examples::read_as_given(uint64_t position, Doc& doc) const {
  const EncodedCorpus& corpus = corpus_of(position);
  const bool some_too_long = corpus.summary().longest > options_.max_length;
  if (some_too_long && length_of(position) > options_.max_length) return std::nullopt;
  const EncodedSentence sentence = corpus.read(in_source(position), doc.arena());
  return Example{position, doc.add(sentence.tokens), sentence.spacing, doc.vocabulary(),
                 is_from_also(position)};
}

std::optional<Example> Examples::read(uint64_t position,
                                      std::span<const StageTrainer* const> earlier,
                                      Doc& doc) const {
  std::optional<Example> example = read_as_given(position, doc);
  if (!example) return std::nullopt;
  keep_one_root(example->tokens);
  for (const StageTrainer* stage : earlier) stage->recall_prediction(*example, doc.arena());
  return example;
}

}  // namespace arcmix
