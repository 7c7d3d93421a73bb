#pragma once

#include "decode/candidates.h"
#include "model/model_file.h"
#include "model/part_scorer.h"

namespace arcmix {

/// The cheap first pass: a softmax over each word's heads, whose scores are logarithms to base 2.
class Pruner {
 public:
  explicit Pruner(const Description& model)
      : layout_(model.templates, Section::kPruner), beam_(model.beam) {}

  /// The likely heads of each word, with those of the pruner's own best tree so that a tree is
  /// always left, and those of `gold` if it is given.
  Candidates prune(const ParserInput& input, const WeightTable& weights, ConstTree gold,
                   Arena& arena) const;

  struct Gradient {
    std::span<KeyWeight> terms;  // A key may come more than once.
    size_t wrong_heads;
  };

  /// A step up the log-likelihood of `gold`, worked out in integers.
  Gradient study(const ParserInput& input, const WeightTable& weights, ConstTree gold,
                 Arena& arena) const;

 private:
  KeyLayout layout_;
  Beam beam_;
};

}  // namespace arcmix
