#include "stages/lexicon.h"

#include <algorithm>
#include <cstring>

#include "base/record.h"

namespace arcmix {

Lexicon::Lexicon(std::span<const uint8_t> packed, size_t largest_value)
    : homes_(packed.size() / sizeof(Entry) * 3 / 2), filter_(homes_ / 6 + 1) {
  constexpr size_t kUsualOverflow = 256;
  Record::require(packed.size() % sizeof(Entry) == 0, "lexicon");
  slots_.reserve(homes_ + kUsualOverflow);
  for (; !packed.empty(); packed = packed.subspan(sizeof(Entry))) {
    Entry entry{};
    std::memcpy(&entry, packed.data(), sizeof entry);
    Record::require(entry.value <= largest_value && (empty() || slots_.back().key <= entry.key),
                    "lexicon");
    slots_.resize(std::max(slots_.size(), home_of(entry.key)) + 1, entry);
    filter_[filter_word_of(entry.key)] |= filter_bits_of(entry.key);
  }
}

std::optional<uint16_t> Lexicon::View::search(uint32_t key, bool must_be_common) const {
  std::optional<uint16_t> found;
  for (const Entry& entry : lexicon_.slots_from(key)) {
    if (entry.key > key) break;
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
