#include "stages/lexicon.h"

#include <algorithm>
#include <numeric>

#include "base/record.h"

namespace arcmix {

Lexicon::Lexicon(std::span<const uint8_t> packed, size_t largest_value)
    : entries_(unpack(packed)), starts_(entries_.size() + 2) {
  const auto in_range = [&](const Entry& entry) { return entry.value <= largest_value; };
  Record::require(
      std::ranges::is_sorted(entries_, {}, &Entry::key) && std::ranges::all_of(entries_, in_range),
      "lexicon");
  for (const Entry& entry : entries_) ++starts_[bucket_of(entry.key) + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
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
