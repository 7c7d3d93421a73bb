#include "model/parser.h"

#include "decode/eisner.h"
#include "decode/higher_order.h"
#include "decode/reattach.h"

namespace arcmix {
namespace {

PartScorers make_scorers(const std::array<KeyLayout, kPartKinds>& layouts, const ParserInput& input,
                         const Summable& weights, const Handicap& handicap, Arena& arena) {
  const auto scorer = [&](PartKind kind) {
    return PartScorer(layouts[kind], input, weights, handicap, arena);
  };
  return {scorer(kArcs),          scorer(kSiblings),    scorer(kGrandparents),
          scorer(kGrandSiblings), scorer(kTriSiblings), scorer(kCrossedArcs)};
}

/// Calls `visit(head, word, index)` for each candidate arc.
template <class Visit>
void for_each_arc(const Candidates& candidates, Visit visit) {
  for (size_t word = 1, arc = 0; word <= candidates.words(); ++word) {
    for (const Position head : candidates.heads_of(word)) visit(head, word, arc++);
  }
}

Tree decode(const PartScorers& scorers, const ParserInput& input, const Candidates& candidates,
            std::span<const Score> arc_scores, bool crossing, Arena& arena) {
  const auto unused = [](const PartScorer& scorer) { return scorer.empty(); };
  if (!crossing && std::all_of(scorers.begin() + kSiblings, scorers.end(), unused)) {
    const ArcMatrix arcs(candidates.words(), kImpossible, arena);
    for_each_arc(candidates, [&](size_t head, size_t word, size_t arc) {
      arcs.at(head, word) = arc_scores[arc];
    });
    return best_projective_tree(arcs, arena);
  }
  const HeadAutomata automata(candidates, !scorers[kTriSiblings].empty(), arena);
  score_automata(scorers, input, arc_scores, automata, crossing, arena);
  const Tree heads = best_projective_tree(automata, arena);
  if (crossing) {
    reattach(automata, score_crossings(scorers[kCrossedArcs], input, candidates, arena), heads,
             arena);
  }
  return heads;
}

/// A tree by its parts.
struct Outline {
  Outline(ConstTree heads, const PartScorers& scorers, const ParserInput& input, Arena& arena)
      : steps(steps_of(heads, input, arena)) {
    if (!scorers[kCrossedArcs].empty()) crossed_arcs = crossed_arcs_of(heads, input, arena);
  }

  std::span<const Part> steps;
  std::span<const Part> crossed_arcs;
};

/// The keys of `tree`, less those of the steps that `other` has too.
std::span<Key> keys_beyond(const Outline& tree, const Outline& other, const PartScorers& scorers,
                           Position absent, Arena& arena) {
  const std::span<const Part> steps = tree.steps;
  const std::span<const Part> others = other.steps;
  std::array<std::span<Key>, kPartKinds> by_kind;
  by_kind[kCrossedArcs] = scorers[kCrossedArcs].keys(tree.crossed_arcs, arena).keys;
  size_t total = by_kind[kCrossedArcs].size();
  for (size_t index = 0; index < kCrossedArcs; ++index) {
    if (scorers[index].empty()) continue;
    const auto kind = static_cast<PartKind>(index);
    BoundedList<Part> parts(arena, steps.size());
    for (size_t i = 0; i < steps.size(); ++i) {
      if (steps[i] == others[i]) continue;
      const std::optional<Part> part = part_of(kind, steps[i], absent);
      if (part && part != part_of(kind, others[i], absent)) parts.push_back(*part);
    }
    by_kind[kind] = scorers[kind].keys(parts.items(), arena).keys;
    total += by_kind[kind].size();
  }
  const std::span<Key> keys = arena.allocate<Key>(total);
  auto next = keys.begin();
  for (const std::span<Key> some : by_kind) next = std::ranges::copy(some, next).out;
  return keys;
}

}  // namespace

Parser::Parser(const Description& model)
    : layouts_{{{model.templates, Section::kArc},
                {model.templates, Section::kSibling},
                {model.templates, Section::kGrandparent},
                {model.templates, Section::kGrandSibling},
                {model.templates, Section::kTriSibling},
                {model.crossing ? model.templates : TemplateSet(), Section::kCrossed}}},
      crossing_(model.crossing) {}

Tree Parser::parse(const ParserInput& input, const Candidates& candidates, const Summable& weights,
                   Arena& arena) const {
  const PartScorers scorers = make_scorers(layouts_, input, weights, {}, arena);
  return decode(scorers, input, candidates, score_arcs(scorers[kArcs], input, candidates, arena),
                crossing_, arena);
}

Mistake Parser::study(const ParserInput& input, const Candidates& candidates,
                      const Summable& weights, ConstTree gold, const Handicap& handicap,
                      Arena& arena) const {
  const PartScorers scorers = make_scorers(layouts_, input, weights, handicap, arena);
  const std::span<Score> arc_scores = score_arcs(scorers[kArcs], input, candidates, arena);
  for_each_arc(candidates, [&](size_t head, size_t word, size_t arc) {
    if (head != gold[word]) arc_scores[arc] += handicap.cost;
  });
  const Tree heads = decode(scorers, input, candidates, arc_scores, crossing_, arena);

  int32_t wrong = 0;
  for (size_t word = 1; word < heads.size(); ++word) wrong += heads[word] == gold[word] ? 0 : 1;
  if (wrong == 0) return {};
  const Outline wanted(gold, scorers, input, arena);
  const Outline chosen(heads, scorers, input, arena);
  return {keys_beyond(wanted, chosen, scorers, input.absent(), arena),
          keys_beyond(chosen, wanted, scorers, input.absent(), arena), wrong};
}

}  // namespace arcmix
