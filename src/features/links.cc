#include "features/links.h"

#include <utility>

namespace arcmix {

Gaps::Gaps(const Words& words, Arena& arena)
    : pitch_(words.size() + 2),
      running_counts_(arena.filled<uint32_t>(words.absent() + 1, 0)),
      later_twins_(arena.filled<uint32_t>(words.absent() + 1, UINT32_MAX)),
      earlier_twins_(arena.filled<uint32_t>(words.absent() + 1, 0)),
      agreeing_(arena.filled<uint32_t>(words.absent() + 1, 0)),
      tags_(arena.allocate<uint32_t>(kMostTags)),
      tag_sets_(arena.allocate<uint64_t>(std::bit_width(words.size()) * pitch_)) {
  std::array<uint16_t, kMostTags> last_with_tag{};
  size_t tag_count = 0;
  for (size_t position = 1; position <= words.size(); ++position) {
    const WordHashes& word = words[static_cast<ptrdiff_t>(position)];
    const uint64_t one = uint64_t{1} << kCountBits * index_of(word.word_class) >> kCountBits;
    running_counts_[position] = running_counts_[position - 1] + static_cast<uint32_t>(one);

    size_t tag = 0;
    while (tag < tag_count && tags_[tag] != word[Attribute::kCoarse]) ++tag;
    tag = std::min(tag, kMostTags - 1);
    if (tag == tag_count) tags_[tag_count++] = word[Attribute::kCoarse];
    tag_sets_[position] = uint64_t{1} << tag;
    const uint16_t twin = std::exchange(last_with_tag[tag], static_cast<uint16_t>(position));
    earlier_twins_[position] = earlier_twins_[twin] << 16 | twin;
  }
  for (size_t position = words.size(); position > 0; --position) {
    later_twins_[earlier_twins_[position] & UINT16_MAX] =
        later_twins_[position] << 16 | static_cast<uint32_t>(position);
  }
  later_twins_[0] = UINT32_MAX;  // The root is no word's twin.
  number_agreeing(words);
  for (size_t level = 1, half = 1; 2 * half <= words.size(); ++level, half *= 2) {
    const uint64_t* below = &tag_sets_[(level - 1) * pitch_];
    for (size_t position = 1; position + 2 * half <= words.size() + 1; ++position) {
      tag_sets_[level * pitch_ + position] = below[position] | below[position + half];
    }
  }
}

void Gaps::number_agreeing(const Words& words) {
  for (size_t byte = 0; byte < kAgreeing.size(); ++byte) {
    std::array<uint32_t, UINT8_MAX + 1> values;  // Any past the last share its number.
    values[0] = 0;
    uint32_t count = 1;
    for (size_t position = 0; position <= words.size(); ++position) {
      const uint32_t value = words[static_cast<ptrdiff_t>(position)][kAgreeing[byte]];
      values[count] = value;
      uint32_t number = 0;
      for (uint32_t other = 0; other < count; ++other) number += values[other] == value ? other : 0;
      if (values[number] != value)
        number = std::exchange(count, std::min<uint32_t>(count + 1, UINT8_MAX));
      agreeing_[position] |= number << 8 * byte;
    }
  }
}

}  // namespace arcmix
