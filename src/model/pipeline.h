#pragma once

#include <memory>

#include "model/labeller.h"
#include "model/parser.h"
#include "model/pruner.h"
#include "model/tagger.h"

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
  void parse(std::span<Token> tokens, Arena& arena) const;

  /// The words as every stage after the tagger reads them.
  Words words_of(std::span<const Token> tokens, Arena& arena) const {
    return {tokens, description_.scheme, attributes_, arena};
  }

  /// The stage's table must have room for them.
  void set_weights(Stage stage, const PackedWeights& packed) {
    packed.unpack(weights(stage), description_.row_size(stage));
  }

  const Description& description() const { return description_; }
  const Tagger& tagger() const { return *tagger_; }
  const Labeller& labeller() const { return labeller_; }
  const Pruner& pruner() const { return pruner_; }
  const Parser& parser() const { return parser_; }
  const WeightTable& weights(Stage stage) const { return weights_[index_of(stage)]; }
  WeightTable& weights(Stage stage) { return weights_[index_of(stage)]; }

 private:
  Tree find_heads(const Words& words, Arena& arena) const;

  Description description_;
  AttributeSet attributes_;
  std::optional<Tagger> tagger_;
  Labeller labeller_;
  Pruner pruner_;
  Parser parser_;
  std::array<WeightTable, kStages.size()> weights_;
};

}  // namespace arcmix
