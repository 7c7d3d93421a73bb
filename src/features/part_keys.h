#pragma once

#include "features/key_layout.h"

namespace arcmix {

/// A piece of a tree that gets a score: an arc, or an arc with some of its surroundings. A role
/// that the part does not fill holds `Words::absent()`, as the dependent does when a head stops.
struct Part {
  uint16_t head, dependent, sibling, grandparent, third;
  uint16_t rightwards;
  bool operator==(const Part&) const = default;
};

/// The keys of a run of parts: those of part i end at `ends[i]`.
struct KeyGroups {
  std::span<Key> keys;
  std::span<uint32_t> ends;
};

/// Makes the keys of one section's parts in one sentence.
class PartKeys {
 public:
  PartKeys(const KeyLayout& layout, const Words& words, const Gaps& gaps, Arena& arena);

  const KeyLayout& layout() const { return layout_; }
  KeyGroups of(std::span<const Part> parts, Arena& arena) const;

 private:
  std::span<const Key*> rows_of(std::span<const Part> parts, size_t per_part, Arena& arena) const;
  KeyGroups expand_repeats(std::span<const Part> parts, const Key* columns, Arena& arena) const;

  const KeyLayout& layout_;
  const Words& words_;
  const Gaps& gaps_;
  std::array<const Key*, 5> word_rows_{};  // For each of the layout's roles, a row per position.
};

}  // namespace arcmix
