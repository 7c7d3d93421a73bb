#pragma once

#include <memory>

#include "model/labeller.h"
#include "model/parser.h"
#include "model/pruner.h"
#include "model/tagger.h"
#include "weights/frozen_weights.h"

namespace arcmix {

/// A model ready to run. Any number of threads may share one, each with its own arena. The tags and
/// labels that it gives point into it.
class Pipeline {
 public:
  /// With no weights yet.
  explicit Pipeline(Description description);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  static std::unique_ptr<Pipeline> load(const File& file);

  /// With `keep_given`, fills only the tags that are missing, in agreement with the others.
  void tag(std::span<Token> tokens, bool keep_given, Arena& arena) const;

  /// Sets heads and labels. Above the model's piece length, time and memory grow linearly: the
  /// sentence is cut into pieces, and the roots of the others hang from that of the first.
  ///
  /// Each stage runs over all the sentences before the next starts, so that its weights have the
  /// cache to themselves. That pays from a few thousand words on.
  void parse(std::span<const std::span<Token>> sentences, Arena& arena) const;

  /// The arena that parsing a sentence, or learning from it, takes with any preset. Charts grow
  /// with the square of its length; keys and parts grow linearly.
  static size_t scratch_bytes(size_t words) {
    return 112 * words * words + 28672 * words + (1 << 20);
  }

  /// The words as every stage after the tagger reads them.
  Words words_of(std::span<const Token> tokens, Arena& arena) const {
    return {tokens, description_.scheme, attributes_, arena};
  }

  /// Takes the memory for so many weights now, so that `set_weights` need not.
  void reserve(Stage stage, size_t weights);
  void set_weights(Stage stage, const PackedWeights& packed);

  const Description& description() const { return description_; }
  const Tagger& tagger() const { return *tagger_; }
  const Labeller& labeller() const { return labeller_; }
  const Pruner& pruner() const { return pruner_; }
  const Parser& parser() const { return parser_; }
  const FrozenRows& tagger_weights() const { return tagger_weights_; }
  const FrozenRows& labeller_weights() const { return labeller_weights_; }
  const FrozenWeights& pruner_weights() const { return pruner_weights_; }

 private:
  FrozenRows& rows_of(Stage stage) {
    return stage == Stage::kTagger ? tagger_weights_ : labeller_weights_;
  }
  FrozenWeights& weights_of(Stage stage) {
    return stage == Stage::kPruner ? pruner_weights_ : parser_weights_;
  }
  Description description_;
  AttributeSet attributes_;
  std::optional<Tagger> tagger_;
  Labeller labeller_;
  Pruner pruner_;
  Parser parser_;
  FrozenRows tagger_weights_;
  FrozenRows labeller_weights_;
  FrozenWeights pruner_weights_;
  FrozenWeights parser_weights_;
};

}  // namespace arcmix
