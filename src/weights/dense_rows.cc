#include "weights/dense_rows.h"

#include "base/slices.h"

namespace arcmix {

DenseRows::DenseRows(const OrderedTable<Weight>& table, size_t classes, ThreadPool& pool)
    : row_size_(std::bit_ceil(classes)), width_(row_width(classes)) {
  constexpr uint32_t kShortestRow = 4;
  constexpr size_t kSlotsPerRow = 3;
  const size_t most_rows =
      bytes_for(table.size()) / (width_ * sizeof(int16_t) + kSlotsPerRow * sizeof(Slot));
  slots_.resize(kSlotsPerRow * most_rows + 1);

  const auto in_parts = [&](auto visit_keys) {
    pool.run(pool.slices(), [&](size_t part, Worker& /*worker*/) {
      if (const std::optional<KeyRange> keys = keys_of(part, pool.slices())) visit_keys(*keys);
    });
  };

  // Until the rows are chosen, a slot's offset holds the length of its row.
  in_parts([&, mask = static_cast<Key>(row_size_ - 1)](KeyRange keys) {
    Slot row;
    table.for_each_in(keys, [&](Key key, Weight /*weight*/) {
      row = {key & ~mask, row.first == (key & ~mask) ? row.offset + 1 : 1};
      Slot& slot = slots_[slot_of(row.first)];
      if (row.offset > slot.offset) slot = row;
    });
  });
  std::vector<size_t> rows_by_length(row_size_ + 1);
  for (const Slot& slot : slots_) ++rows_by_length[slot.offset];
  size_t shortest = row_size_ + 1;
  size_t rows = 0;
  while (shortest > kShortestRow && rows + rows_by_length[shortest - 1] <= most_rows) {
    rows += rows_by_length[--shortest];
  }

  pages_ = Pages(rows * width_ * sizeof(int16_t));
  weights_ = reinterpret_cast<int16_t*>(pages_.data());
  uint32_t next = 0;
  for (Slot& slot : slots_) {
    slot = slot.offset < shortest ? Slot() : Slot{slot.first, std::exchange(next, next + width_)};
  }
  in_parts([&](KeyRange keys) {
    table.for_each_in(keys, [&](Key key, Weight weight) { set(key, weight); });
  });
}

std::optional<KeyRange> DenseRows::keys_of(size_t part, size_t parts) const {
  const auto start = [&](size_t number) {
    const uint64_t key =
        first_key_of_part(start_of_slice(slots_.size(), number, parts), slots_.size());
    return (key + row_size_ - 1) / row_size_ * row_size_;
  };
  if (start(part) == start(part + 1)) return std::nullopt;
  return KeyRange{static_cast<Key>(start(part)), static_cast<Key>(start(part + 1) - 1)};
}

}  // namespace arcmix
