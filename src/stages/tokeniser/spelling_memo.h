#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

namespace arcmix {

/// All that the tokeniser's lexicon says of one spelling, and that does not depend on its context.
struct SpellingTraits {
  uint16_t tag;  // See Seen::kTagged; 0 if there is none.
  bool is_token;
  bool starts_words;  // See Seen::kAsStart.
  uint8_t usual_case;
  bool may_be_several_tokens = true;  // Other than at a capital.
  bool may_be_several_words = true;
  uint8_t unused = 0;
};

/// The traits of recent spellings, by their 64-bit hashes. Threads share it without a lock: a slot
/// holds its hash XOR its traits, so one that two threads wrote at once matches neither's.
class SpellingMemo {
 public:
  /// They take half a mebibyte.
  static constexpr size_t kUsualSlots = size_t{1} << 15;

  explicit SpellingMemo(size_t slots = kUsualSlots) : slots_(slots) {}

  /// Calls `work_out` unless it has the traits of `hash`, which must not be 0.
  template <class WorkOut>
  SpellingTraits find(uint64_t hash, WorkOut work_out) const {
    Slot& slot = slots_[(hash >> 32) * slots_.size() >> 32];
    uint64_t traits = slot.traits.load(std::memory_order_relaxed);
    if ((slot.check.load(std::memory_order_relaxed) ^ traits) != hash) {
      traits = std::bit_cast<uint64_t>(work_out());
      slot.traits.store(traits, std::memory_order_relaxed);
      slot.check.store(hash ^ traits, std::memory_order_relaxed);
    }
    return std::bit_cast<SpellingTraits>(traits);
  }

 private:
  struct Slot {
    std::atomic<uint64_t> check, traits;
  };

  mutable std::vector<Slot> slots_;
};

}  // namespace arcmix
