#pragma once

#include "features/key_layout.h"
#include "features/part.h"

namespace arcmix {

/// Which rows make up the keys of each part: the offset of its word's row for each of the layout's
/// roles, and then that of its state's row for each group. It gives one list after another, all of
/// one length, which is at least the number of parts.
std::span<const uint32_t> pick_rows(const KeyLayout& layout, const Gaps& gaps, size_t absent,
                                    std::span<const Part> parts, Arena& arena);

}  // namespace arcmix
