#include "stages/lexicon.h"

#include <algorithm>
#include <numeric>

#include "base/record.h"

namespace arcmix {

Lexicon::Lexicon(std::span<const uint8_t> packed, size_t largest_value)
    : entries_(unpack(packed)), filter_(entries_.size() / 4 + 1), starts_(entries_.size() + 2) {
  const auto in_range = [&](const Entry& entry) { return entry.value <= largest_value; };
  Record::require(
      std::ranges::is_sorted(entries_, {}, &Entry::key) && std::ranges::all_of(entries_, in_range),
      "lexicon");
  for (const Entry& entry : entries_) {
    ++starts_[bucket_of(entry.key) + 1];
    filter_[filter_word_of(entry.key)] |= filter_bits_of(entry.key);
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

std::optional<uint16_t> Lexicon::View::search(uint32_t key, bool must_be_common) const {
  std::optional<uint16_t> found;
  for (const Entry& entry : lexicon_.entries_near(key)) {
    const bool is_seen = entry.only_in == kNoBlock || (!must_be_common && entry.only_in != hidden_);
    if (entry.key == key && is_seen) found = entry.value;
  }
  return found;
}

std::vector<uint8_t> Lexicon::pack(std::span<const Entry> entries) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(entries.data());
  return {bytes, bytes + entries.size_bytes()};
}

std::vector<Lexicon::Entry> Lexicon::unpack(std::span<const uint8_t> packed) {
  Record::require(packed.size() % sizeof(Entry) == 0, "lexicon");
  std::vector<Entry> entries(packed.size() / sizeof(Entry));
  std::ranges::copy(packed, reinterpret_cast<uint8_t*>(entries.data()));
  return entries;
}

}  // namespace arcmix
