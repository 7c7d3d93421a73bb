#pragma once

#include "stages/parser/tree_parts.h"
#include "stages/stage.h"

namespace arcmix {

/// Chooses a tree among the pruner's candidates.
class Parser final : public PartStage {
 public:
  static constexpr std::string_view kName = "parser";

  struct Settings {
    static Settings from(const Record& record);
    Record record() const;

    /// Tri-siblings grow with the cube of a head's candidate dependents, so a sentence that would
    /// have more than this is parsed without them.
    uint32_t triples_per_word;
    /// Higher-order parts are scored only among the arcs of a Shortlist with this margin. With 0,
    /// among all.
    Score arc_margin;
    Score slack_weight;
  };

  explicit Parser(const ModelSpec& model);

  /// Sets heads. The roots of a sentence's later pieces hang from that of its first.
  void annotate(Batch& batch, Arena& arena) const override;

  Tree parse(const ParserInput& input, const Candidates& candidates, const WeightView& weights,
             Arena& arena) const;

  // The steps of `parse`, between which training adds its costs. The arcs of `keep`, which may be
  // empty, stay among the candidates whatever their scores.
  PartScorers scorers_for(const ParserInput& input, const WeightView& weights,
                          const Regularisation& regularisation, Arena& arena) const;
  Tree decode(const PartScorers& scorers, const ParserInput& input, const Candidates& candidates,
              std::span<const Score> arc_scores, ConstTree keep, Arena& arena,
              WantedMargins margins = {}) const;

 private:
  /// Keeps its given arcs, and sets its margins.
  Tree parse_piece(const Piece& piece, Arena& arena) const;
  void impose_crossing_arcs(const PartScorers& scorers, const Piece& piece,
                            std::span<const Score> arc_scores, Tree heads, WantedMargins margins,
                            Arena& arena) const;
  Tree decode_higher_order(const PartScorers& scorers, const ParserInput& input,
                           const Candidates& candidates, std::span<const Score> arc_scores,
                           WantedMargins margins, Arena& arena) const;
  HeadAutomata automata_for(const PartScorers& scorers, const ParserInput& input,
                            const Candidates& candidates, std::span<const Score> arc_scores,
                            Arena& arena) const;

  std::array<KeyLayout, kPartKinds> layouts_;
  bool crossing_;
  size_t piece_length_;
  Settings settings_;
};

}  // namespace arcmix
