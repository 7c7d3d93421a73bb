#include "weights/sparse_update.h"

#include "weights/key_numbers.h"

namespace arcmix {

std::span<KeyWeight> sum_by_key(std::span<KeyWeight> terms, Arena& arena) {
  const Arena::Scope scope(arena);
  KeyNumbers numbers(terms.size(), arena);
  const std::span<int64_t> sums = arena.filled<int64_t>(terms.size(), 0);
  for (const KeyWeight term : terms) sums[numbers.number_of(term.key)] += term.weight;

  size_t kept = 0;
  const int64_t* sum = sums.data();
  for (const Key key : numbers.keys()) {
    const auto weight = static_cast<Weight>(std::clamp<int64_t>(*sum++, -kMaxWeight, kMaxWeight));
    terms[kept] = {key, weight};
    kept += size_t{weight != 0} & size_t{key != kNoKey};
  }
  return terms.first(kept);
}

}  // namespace arcmix
