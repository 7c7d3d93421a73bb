// The vector loops that make keys. A row has a column per template, in whole blocks.
#pragma once

#include <cstddef>
#include <span>

#include "weights/key.h"

namespace arcmix {

constexpr size_t kKeyBlock = 8;

/// Makes a row for each run of `inputs` values: the XOR of each value times its row of `salts`.
void project_rows(std::span<const uint32_t> values, size_t inputs, std::span<const Key> salts,
                  Key* rows);

/// For each run of `rows_per_part` rows, writes the first `count` columns of their XOR, one part
/// straight after the other. It may write up to a block past the end.
void combine_rows(std::span<const Key* const> rows, size_t rows_per_part, size_t count, Key* keys);

}  // namespace arcmix
