#include "features/links.h"

#include <utility>

namespace arcmix {

Gaps::Gaps(const Words& words, Arena& arena)
    : pitch_(words.size() + 2),
      running_counts_(arena.filled<uint64_t>(pitch_, 0)),
      next_twin_(arena.filled(pitch_, static_cast<uint16_t>(words.size() + 1))),
      previous_twin_(arena.filled<uint16_t>(pitch_, 0)),
      tags_(arena.allocate<uint32_t>(kMostTags)),
      tag_sets_(arena.allocate<uint64_t>(std::bit_width(words.size()) * pitch_)) {
  std::array<uint16_t, kMostTags> last_with_tag{};
  size_t tag_count = 0;
  for (size_t position = 1; position <= words.size(); ++position) {
    const WordHashes& word = words[static_cast<ptrdiff_t>(position)];
    running_counts_[position] =
        running_counts_[position - 1] + (uint64_t{1} << kCountBits * index_of(word.word_class));

    size_t tag = 0;
    while (tag < tag_count && tags_[tag] != word[Attribute::kCoarse]) ++tag;
    tag = std::min(tag, kMostTags - 1);
    if (tag == tag_count) tags_[tag_count++] = word[Attribute::kCoarse];
    tag_sets_[position] = uint64_t{1} << tag;
    const uint16_t twin = std::exchange(last_with_tag[tag], static_cast<uint16_t>(position));
    previous_twin_[position] = twin;
    if (twin != 0) next_twin_[twin] = static_cast<uint16_t>(position);
  }
  for (size_t level = 1, half = 1; 2 * half <= words.size(); ++level, half *= 2) {
    const uint64_t* below = &tag_sets_[(level - 1) * pitch_];
    for (size_t position = 1; position + 2 * half <= words.size() + 1; ++position) {
      tag_sets_[level * pitch_ + position] = below[position] | below[position + half];
    }
  }
}

}  // namespace arcmix
