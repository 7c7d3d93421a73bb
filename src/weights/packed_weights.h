#pragma once

#include <tuple>
#include <vector>

#include "base/archive.h"
#include "weights/ordered_table.h"

namespace arcmix {

/// Finished weights as files hold them: sorted, rounded to a unit, and about four bytes each.
/// Keys that share their high half form a run and store only their low half.
///
/// A network's weights have no keys, and are held as the bytes that it gives.
class PackedWeights {
 public:
  PackedWeights() = default;
  /// The unit is the smallest that keeps weights up to `largest` within `largest_value` units.
  PackedWeights(Weight largest, int16_t largest_value, size_t capacity);
  explicit PackedWeights(std::vector<uint8_t> network) : network_(std::move(network)) {}

  static size_t bytes_for(size_t capacity) { return 4 * capacity + 8 * std::min(capacity, kRuns); }

  /// Keys must ascend. A weight that rounds to zero is left out.
  void append(KeyWeight entry);

  /// Takes the weights of `later`, which has the same unit and only higher keys.
  void append(const PackedWeights& later);
  /// Joins these with others that have the same unit, such as those of other ranks. `gather` gets
  /// each of three lists, with the list that is to have those of all in order of key.
  template <class Gather>
  PackedWeights gathered(Gather gather) const {
    PackedWeights all;
    all.unit_ = unit_;
    std::vector<Run> runs;
    gather(std::tie(runs_, runs), std::tie(lows_, all.lows_), std::tie(values_, all.values_));
    all.runs_.reserve(std::min(runs.size(), kRuns));
    for (const Run run : runs) all.add_run(run);
    return all;
  }

  /// Calls `visit(key, weight in units)` in ascending order of key.
  template <class Visit>
  void for_each_value(Visit visit) const {
    size_t next = 0;
    for (const Run run : runs_) {
      for (const size_t end = next + run.length; next < end; ++next) {
        visit(run.high << 16 | lows_[next], values_[next]);
      }
    }
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for_each_value([&](Key key, int16_t value) { visit(KeyWeight{key, value * unit_}); });
  }

  Weight unit() const { return unit_; }
  /// The weights with keys.
  size_t size() const { return values_.size(); }
  std::span<const uint8_t> network() const { return network_; }
  size_t file_bytes() const { return 4 * size() + sizeof(Run) * runs_.size() + network_.size(); }

  /// A hash of every key and weight.
  uint64_t fingerprint() const;

  /// Every version of the model and the checkpoint holds weights this way.
  void write(ArchiveWriter& out) const;
  static PackedWeights read(ArchiveReader& in);

 private:
  static constexpr size_t kRuns = size_t{1} << 16;

  struct Run {
    uint32_t high;
    uint32_t length;
  };

  void add_run(Run run);

  Weight unit_ = 1;
  std::vector<Run> runs_;
  std::vector<uint16_t> lows_;
  std::vector<int16_t> values_;
  std::vector<uint8_t> network_;
};

}  // namespace arcmix
