#pragma once

#include "stages/parser/tree_parts.h"
#include "stages/stage.h"

namespace arcmix {

/// Chooses a tree among the pruner's candidates.
class Parser final : public PartStage {
 public:
  static constexpr std::string_view kName = "parser";

  explicit Parser(const ModelSpec& model);

  /// Tri-siblings grow with the cube of a head's candidate dependents, so a sentence that would
  /// have more than `triples_per_word` is parsed without them.
  static Record settings_for(uint64_t triples_per_word) {
    return {{"triples per word", triples_per_word}};
  }

  /// Sets heads. The roots of a sentence's later pieces hang from that of its first.
  void annotate(Batch& batch, Arena& arena) const override;

  Tree parse(const ParserInput& input, const Candidates& candidates, const WeightView& weights,
             Arena& arena) const;

  // The steps of `parse`, between which training adds its costs.
  PartScorers scorers_for(const ParserInput& input, const WeightView& weights,
                          const Regularisation& regularisation, Arena& arena) const;
  Tree decode(const PartScorers& scorers, const ParserInput& input, const Candidates& candidates,
              std::span<const Score> arc_scores, Arena& arena) const;

 private:
  std::array<KeyLayout, kPartKinds> layouts_;
  bool crossing_;
  size_t triples_per_word_;
};

}  // namespace arcmix
