// The vector loops that find and add up rows with a weight for every class.
#pragma once

#include <bit>
#include <cstddef>
#include <span>

#include "weights/ordered_table.h"

namespace arcmix {

/// A dense row has a multiple of this many classes.
constexpr size_t kRowBlock = 32;

/// The columns of a row for so many classes. Its keys take a power of two, which can be far more.
constexpr size_t row_width(size_t classes) {
  return std::min(std::bit_ceil(classes), (classes + kRowBlock - 1) / kRowBlock * kRowBlock);
}

/// Adds the rows to `scores`, which has a row's width.
void add_dense_rows(std::span<const int16_t* const> rows, std::span<Weight> scores);
/// The same for rows of bytes, which start at four times their `places` from `bytes`.
void add_dense_rows(const int8_t* bytes, std::span<const uint32_t> places,
                    std::span<Weight> scores);

/// Looks up the key of class 0 for each of `features`.
void find_places(const OrderedTable<uint32_t>& table, std::span<const Key> features,
                 size_t row_size, uint32_t* places);

}  // namespace arcmix
