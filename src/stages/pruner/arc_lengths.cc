#include "stages/pruner/arc_lengths.h"

#include <bit>

namespace arcmix {

void ArcLengths::Histogram::add(std::span<const Token> tokens) {
  for (ptrdiff_t word = 1; word <= std::ssize(tokens); ++word) {
    const ptrdiff_t head = tokens[word - 1].head;
    if (head == 0 || head == kNoHead) continue;
    const size_t length_class = std::bit_width(static_cast<size_t>(std::abs(word - head) - 1));
    ++counts_[slot_of(tokens[head - 1].coarse_tag(), tokens[word - 1].coarse_tag(), head < word) *
                  kClasses +
              std::min(length_class, kClasses - 1)];
  }
}

std::vector<uint8_t> ArcLengths::Histogram::limits(uint64_t corpus_words) const {
  // A small corpus has not shown what can happen, so it gets more room.
  constexpr uint64_t kSmallCorpus = 50'000;
  const size_t doublings = corpus_words < kSmallCorpus ? 3 : 1;
  constexpr uint64_t kWordsPerRareArc = 100'000;
  const uint64_t rare = corpus_words / kWordsPerRareArc;
  std::vector<uint8_t> limits(kSlots);
  for (size_t slot = 0; slot < kSlots; ++slot) {
    size_t length_class = kClasses - 1;
    for (uint64_t longer = 0; length_class > 0; --length_class) {
      longer += counts_[slot * kClasses + length_class];
      if (longer > rare) break;
    }
    limits[slot] = std::min<size_t>(size_t{1} << (length_class + doublings), kAnyLength);
  }
  return limits;
}

}  // namespace arcmix
