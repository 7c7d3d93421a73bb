// The vector loops that make keys. A row has a column per template, in whole blocks.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>
#include "features/words.h"
#include "weights/key.h"

namespace arcmix {

constexpr size_t kKeyBlock = 16;

/// How some words' attributes make a row: each column is the XOR of each attribute times its salt
/// there. A template reads few of them, so only the blocks of salts that are not all 0 are kept.
struct Projection {
  /// An attribute of the word at an offset from one of those that the projection is given.
  struct Input {
    size_t word;
    ptrdiff_t offset;
    Attribute attribute;
    bool operator==(const Input&) const = default;
  };
  struct Term {
    std::array<Key, kKeyBlock> salts;
    Input input;
  };

  explicit Projection(size_t width) : blocks(width / kKeyBlock) {}
  void set_salt(Input input, size_t column, Key salt);

  std::vector<std::vector<Term>> blocks;
};

/// Makes a row for each of the words, by a projection that is given one.
void project_rows(const Projection& projection, std::span<const WordHashes> words, Key* rows);

/// XORs the projection of the words together, and the `others`, into one row.
void project_row(const Projection& projection, const WordHashes* const* words,
                 std::span<const Key* const> others, Key* row);

/// Rows, and for each of some parts the offset of the one that it takes.
struct PickedRows {
  const Key* rows;
  const uint32_t* offsets;
};
constexpr size_t kMostRowsPerPart = 10;

/// For each of so many parts, writes the first `count` columns of the XOR of its rows, one part
/// straight after the other. It may write up to a block past the end.
void combine_rows(std::span<const PickedRows> picked, size_t parts, size_t count, Key* keys);

}  // namespace arcmix
