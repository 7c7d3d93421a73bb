#pragma once

#include "weights/packed_weights.h"
#include "weights/weight_table.h"

namespace arcmix {

/// The table's weights as a finished model would hold them.
inline PackedWeights pack(const WeightTable& table, int16_t largest_value = INT16_MAX) {
  Weight largest = 0;
  table.for_each([&](Key, Weight weight) { largest = std::max(largest, std::abs(weight)); });
  PackedWeights packed(largest, largest_value, table.size());
  table.for_each([&](Key key, Weight weight) { packed.append({key, weight}); });
  return packed;
}

inline WeightTable unpack(const PackedWeights& packed) {
  WeightTable table(packed.size());
  packed.for_each([&](KeyWeight entry) { table.add(entry.key, entry.weight); });
  return table;
}

}  // namespace arcmix
