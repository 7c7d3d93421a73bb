#include "weights/packed_weights.h"

namespace arcmix {
namespace {

constexpr uint32_t kLargestShift = 8;
static_assert((kMaxWeight >> kLargestShift) < INT16_MAX);

}  // namespace

PackedWeights::PackedWeights(Weight largest, size_t capacity) {
  while ((largest >> shift_) >= INT16_MAX) ++shift_;
  runs_.reserve(std::min(capacity, kRuns));
  lows_.reserve(capacity);
  values_.reserve(capacity);
}

void PackedWeights::append(KeyWeight entry) {
  const int64_t value = shift_ == 0 ? entry.weight : divide_rounded(entry.weight, 1 << shift_);
  if (value == 0) return;
  if (runs_.empty() || runs_.back().high != entry.key >> 16) runs_.push_back({entry.key >> 16, 0});
  ++runs_.back().length;
  lows_.push_back(static_cast<uint16_t>(entry.key));
  values_.push_back(static_cast<int16_t>(value));
}

void PackedWeights::unpack(WeightTable& table, size_t row_size) const {
  if (table.size() > 0) table.clear();
  for_each([&](KeyWeight entry) { table.append(entry.key, entry.weight); });
  table.speed_up_rows(row_size);
}

void PackedWeights::write(ArchiveWriter& out) const {
  out.number(shift_);
  out.block<Run>(runs_);
  out.block<uint16_t>(lows_);
  out.block<int16_t>(values_);
}

PackedWeights PackedWeights::read(ArchiveReader& in) {
  PackedWeights weights;
  weights.shift_ = static_cast<uint32_t>(in.number(kLargestShift));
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
