#pragma once

#include "decode/candidates.h"
#include "model/model_file.h"
#include "model/part_scorer.h"

namespace arcmix {

/// The cheap first pass: a softmax over each word's heads, whose scores are logarithms to base 2.
class Pruner {
 public:
  explicit Pruner(const Description& model)
      : layout_(model.templates, Section::kPruner),
        longest_arcs_(model.longest_arcs),
        beam_(model.beam),
        crossing_(model.crossing) {}

  /// The arcs whose best tree scores within the beam of the best of all, which is always among
  /// them, and those of `gold` if it is given. The beam narrows for a sentence that would otherwise
  /// outgrow `Pipeline::scratch_bytes`.
  Candidates prune(const ParserInput& input, const Summable& weights, ConstTree gold,
                   Arena& arena) const;

  struct Gradient {
    std::span<KeyWeight> terms;  // A key may come more than once.
    size_t wrong_heads;
  };

  /// A step up the log-likelihood of `gold`, worked out in integers.
  Gradient study(const ParserInput& input, const Summable& weights, ConstTree gold,
                 Arena& arena) const;

 private:
  ArcMatrix score_arcs(const PartScorer& scorer, const ParserInput& input, ConstTree gold,
                       Arena& arena) const;

  KeyLayout layout_;
  std::vector<uint8_t> longest_arcs_;
  Beam beam_;
  bool crossing_;
};

}  // namespace arcmix
