#pragma once

#include "features/key_layout.h"
#include "features/part.h"

namespace arcmix {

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
  KeyGroups expand_repeats(std::span<const Part> parts, const Key* columns, Arena& arena) const;

  const KeyLayout& layout_;
  const Words& words_;
  const Gaps& gaps_;
  /// For each of the layout's roles a row per position, and then for each group a row per state.
  std::array<const Key*, kMostRowsPerPart> rows_{};
};

}  // namespace arcmix
