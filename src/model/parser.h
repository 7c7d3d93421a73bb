#pragma once

#include "decode/candidates.h"
#include "model/model_file.h"
#include "model/tree_parts.h"

namespace arcmix {

/// Chooses a tree among the pruner's candidates.
class Parser {
 public:
  explicit Parser(const Description& model);

  Tree parse(const ParserInput& input, const Candidates& candidates, const Summable& weights,
             Arena& arena) const;

  /// Parses under a handicap and compares the result with `gold`, which must be among the
  /// candidates. The mistake has cost 0 if they are the same.
  Mistake study(const ParserInput& input, const Candidates& candidates, const Summable& weights,
                ConstTree gold, const Handicap& handicap, Arena& arena) const;

 private:
  std::array<KeyLayout, kPartKinds> layouts_;
  bool crossing_;
};

}  // namespace arcmix
