#pragma once

#include "stages/stage.h"

namespace arcmix {

/// The cheap first pass: a softmax over each word's heads, whose scores are logarithms to base 2.
/// In a model with an LSTM those are the LSTM's, and it has no weights of its own.
class Pruner final : public PartStage {
 public:
  static constexpr std::string_view kName = "pruner";

  struct Settings {
    static Settings from(const Record& record);
    Record record() const;

    Beam beam;
    /// A crossing arc is in no good projective tree, so there an arc may also stand by its own
    /// score, less this.
    Score crossing_penalty;
    /// The beam narrows until n words have at most n^2 / 4 + n times this many sibling pairs.
    /// Ordinary text stays far below that. It bounds the parser's memory for a long list, where a
    /// few words could each head all the others.
    uint32_t sibling_pairs_per_word;
    std::vector<uint8_t> longest_arcs;  // See ArcLengths.
  };

  explicit Pruner(const ModelSpec& model);

  /// Gives the batch its words and its pieces. Above the model's piece length a sentence is cut, so
  /// that time and memory grow linearly.
  void annotate(Batch& batch, Arena& arena) const override;

  /// The arcs whose best tree scores within the beam of the best of all, which is always among
  /// them.
  Candidates prune(const ParserInput& input, const WeightView& weights, Arena& arena) const;

  /// The same for the parser to learn from, with any beam. The arcs of `gold` are added, and
  /// `gold_kept` counts the ones that needed no adding.
  Candidates prune_beside(ConstTree gold, Beam beam, const ParserInput& input,
                          const WeightView& weights, uint64_t& gold_kept, Arena& arena) const;

  /// The same among the trees that have the arcs of `given.projective`.
  Candidates prune_around(const GivenArcs& given, const ParserInput& input,
                          const WeightView& weights, Arena& arena) const;

  /// Arcs that are too long get the lowest score, unless they are in `gold`.
  ArcMatrix score_arcs(const PartScorer& scorer, const ParserInput& input, ConstTree gold,
                       Arena& arena) const;

  Beam beam() const { return settings_.beam; }
  const KeyLayout& layout() const { return layout_; }

 private:
  Candidates select(const ParserInput& input, const WeightView& weights, Beam beam, ConstTree given,
                    ConstTree gold, uint64_t* gold_kept, Arena& arena) const;

  const ModelSpec& model_;
  Settings settings_;
  InputReader reader_;
  KeyLayout layout_;
};

}  // namespace arcmix
