#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace arcmix {

/// The head of each word, from the first, in a tree with one root. `scores` has a row for each
/// word, with the log probability of each head from the root on. If the words' best heads make such
/// a tree, that is the result, crossing arcs and all; otherwise it is the best projective one.
std::vector<int32_t> best_tree(std::span<const float> scores, size_t words);

}  // namespace arcmix
