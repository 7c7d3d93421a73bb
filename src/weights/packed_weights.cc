#include "weights/packed_weights.h"

#include <bit>

#include "base/hash.h"

namespace arcmix {
namespace {

/// Any value times this fits in a weight.
constexpr Weight kLargestUnit = UINT16_MAX;

/// In a file, this says that the bytes of a network follow.
constexpr Weight kUnitOfANetwork = 0;

}  // namespace

PackedWeights::PackedWeights(Weight largest, int16_t largest_value, size_t capacity)
    : unit_(std::max(1, (largest + largest_value - 1) / largest_value)) {
  runs_.reserve(std::min(capacity, kRuns));
  lows_.reserve(capacity);
  values_.reserve(capacity);
}

void PackedWeights::append(KeyWeight entry) {
  const int64_t value = divide_rounded(entry.weight, unit_);
  if (value == 0) return;
  add_run({entry.key >> 16, 1});
  lows_.push_back(static_cast<uint16_t>(entry.key));
  values_.push_back(static_cast<int16_t>(value));
}

void PackedWeights::append(const PackedWeights& later) {
  for (const Run run : later.runs_) add_run(run);
  lows_.insert(lows_.end(), later.lows_.begin(), later.lows_.end());
  values_.insert(values_.end(), later.values_.begin(), later.values_.end());
}

void PackedWeights::add_run(Run run) {
  if (runs_.empty() || runs_.back().high != run.high) runs_.push_back({run.high, 0});
  runs_.back().length += run.length;
}

uint64_t PackedWeights::fingerprint() const {
  if (!network_.empty()) return XXH3_64bits(network_.data(), network_.size());
  uint64_t hash = 0;
  for_each([&](KeyWeight entry) { hash = hash_number(std::bit_cast<uint64_t>(entry), hash); });
  return hash;
}

void PackedWeights::write(ArchiveWriter& out) const {
  out.number(network_.empty() ? unit_ : kUnitOfANetwork);
  if (!network_.empty()) return out.block<uint8_t>(network_);
  out.block<Run>(runs_);
  out.block<uint16_t>(lows_);
  out.block<int16_t>(values_);
}

PackedWeights PackedWeights::read(ArchiveReader& in) {
  PackedWeights weights;
  weights.unit_ = static_cast<Weight>(in.number(kLargestUnit));
  if (weights.unit_ == kUnitOfANetwork) {
    std::vector<uint8_t> network;
    in.block(network);
    return PackedWeights(std::move(network));
  }
  in.block(weights.runs_);
  in.block(weights.lows_);
  in.block(weights.values_);
  uint64_t total = 0;
  for (const Run run : weights.runs_) total += run.length;
  in.require(total == weights.lows_.size() && total == weights.values_.size());
  int64_t previous = -1;
  bool ascending = true;
  weights.for_each([&](KeyWeight entry) {
    ascending = ascending && entry.key > previous;
    previous = entry.key;
  });
  in.require(ascending && previous != kNoKey);
  return weights;
}

}  // namespace arcmix
