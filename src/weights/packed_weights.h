#pragma once

#include <vector>

#include "base/archive.h"
#include "weights/weight_table.h"

namespace arcmix {

/// Finished weights as files hold them: sorted, quantised to 16 bits, and about four bytes each.
/// Keys that share their high half form a run and store only their low half.
class PackedWeights {
 public:
  PackedWeights() = default;
  /// Quantises just enough for weights up to `largest` in size.
  PackedWeights(Weight largest, size_t capacity);

  static size_t bytes_for(size_t capacity) { return 4 * capacity + 8 * std::min(capacity, kRuns); }

  /// Keys must ascend. A weight that rounds to zero is left out.
  void append(KeyWeight entry);

  template <class Visit>
  void for_each(Visit visit) const {
    size_t next = 0;
    for (const Run run : runs_) {
      for (const size_t end = next + run.length; next < end; ++next) {
        visit(KeyWeight{run.high << 16 | lows_[next], values_[next] * (1 << shift_)});
      }
    }
  }

  /// Replaces the contents of `table`, which must have room.
  void unpack(WeightTable& table, size_t row_size) const;

  size_t size() const { return values_.size(); }
  size_t file_bytes() const { return 4 * size() + sizeof(Run) * runs_.size(); }

  void write(ArchiveWriter& out) const;
  static PackedWeights read(ArchiveReader& in);

 private:
  static constexpr size_t kRuns = size_t{1} << 16;

  struct Run {
    uint32_t high;
    uint32_t length;
  };

  uint32_t shift_ = 0;
  std::vector<Run> runs_;
  std::vector<uint16_t> lows_;
  std::vector<int16_t> values_;
};

}  // namespace arcmix
