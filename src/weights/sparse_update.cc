#include "weights/sparse_update.h"

namespace arcmix {

std::span<KeyWeight> sum_by_key(std::span<KeyWeight> terms, Arena& arena) {
  const Arena::Scope scope(arena);
  KeyIndex places = make_key_index(terms.size(), arena);
  uint32_t distinct = 0;
  for (const KeyWeight term : terms) {
    if (term.key == kNoKey) continue;
    const auto [place, is_new] = places.try_emplace(term.key, distinct);
    if (is_new) {
      terms[distinct++] = term;
    } else {
      Weight& sum = terms[place->second].weight;
      sum = std::clamp(sum + term.weight, -kMaxWeight, kMaxWeight);
    }
  }
  const auto end = std::remove_if(terms.begin(), terms.begin() + distinct,
                                  [](KeyWeight term) { return term.weight == 0; });
  return {terms.begin(), end};
}

}  // namespace arcmix
