// The vector loops that make keys. A row has a column per template, in whole blocks.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "weights/key.h"

namespace arcmix {

constexpr size_t kKeyBlock = 8;

/// How some inputs make a row: each column is the XOR of each input times its salt there. A
/// template reads few of the inputs, so only the blocks of salts that are not all 0 are kept.
struct Projection {
  struct Term {
    std::array<Key, kKeyBlock> salts;
    size_t input;
  };

  explicit Projection(size_t width) : blocks(width / kKeyBlock) {}
  void set_salt(size_t input, size_t column, Key salt);

  std::vector<std::vector<Term>> blocks;
};

/// Makes a row for each run of `inputs` values.
void project_rows(const Projection& projection, std::span<const uint32_t> values, size_t inputs,
                  Key* rows);

constexpr size_t kMostRowsPerPart = 10;

/// For each run of `rows_per_part` rows, writes the first `count` columns of their XOR, one part
/// straight after the other. It may write up to a block past the end.
void combine_rows(std::span<const Key* const> rows, size_t rows_per_part, size_t count, Key* keys);

}  // namespace arcmix
