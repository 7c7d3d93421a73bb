#pragma once

#include <cstddef>
#include <cstdint>

namespace arcmix {

/// A feature's hash. The table stores it whole, so a look-up is exact at any table size.
using Key = uint32_t;

/// Marks an empty slot. It reads as weight 0 and takes no updates.
constexpr Key kNoKey = UINT32_MAX;

/// Weights and scores are fixed-point numbers, so sums do not depend on their order.
using Weight = int32_t;
constexpr Weight kOne = 1 << 14;
constexpr Weight kMaxWeight = 1 << 22;

struct KeyWeight {
  Key key;
  Weight weight;
  bool operator==(const KeyWeight&) const = default;
};

/// Both ends are in it.
struct KeyRange {
  Key first;
  Key last;
};

/// Which of `parts` even ranges of all keys holds a key.
constexpr size_t part_of_key(Key key, size_t parts) { return (uint64_t{key} * parts) >> 32; }
/// The first key of such a range. That of the part after the last is past every key.
constexpr uint64_t first_key_of_part(uint64_t part, size_t parts) {
  return ((part << 32) + parts - 1) / parts;
}

/// The key of the weight that `feature` gives to one class, in a row whose size is a power of two.
/// The class is in the low bits, so a feature's weights lie side by side and take one search.
constexpr Key class_key(Key feature, uint32_t class_index, size_t row_size) {
  return (feature & ~static_cast<Key>(row_size - 1)) | class_index;
}

/// A one-to-one remix. The keys of one feature's classes differ only in their low bits, and the
/// table is ordered by the high ones; this gives an order that is unrelated to both.
constexpr uint32_t scramble(Key key) {
  key *= 0x9E3779B1U;
  return key ^ (key >> 15);
}

/// Divides and rounds halves away from zero. `divisor` must be positive.
constexpr int64_t divide_rounded(int64_t value, int64_t divisor) {
  return (value + (value < 0 ? -divisor : divisor) / 2) / divisor;
}

}  // namespace arcmix
