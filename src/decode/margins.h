// How far the best tree is ahead of the best one without each of its arcs.
#pragma once

#include "decode/higher_order_chart.h"

namespace arcmix {

/// From max-marginals: the best tree in which `word` has `head`, less the best in which it has
/// another. It is at most `most` from zero.
Score margin_of(const ArcMatrix& best_with, size_t head, size_t word, Score most);

/// For each word, the score of `best` less that of the best projective tree in which the word has
/// another head, or `most` if that is less. `chart` is the one that `best` was found in, with
/// `taken`.
void find_margins(const HigherOrderChart& chart, ConstTree best, Score most,
                  std::span<Score> margins, Arena& arena);

}  // namespace arcmix
