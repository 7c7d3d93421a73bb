#include "weights/weight_table.h"

namespace arcmix {

void WeightTable::prefetch_rows(std::span<const Key> features, size_t row_size) const {
  if (!dense_rows_) return;
  for (const Key feature : features) dense_rows_->prefetch(class_key(feature, 0, row_size));
}

WeightTable::Rows WeightTable::find_rows(std::span<const Key> features, size_t row_size,
                                         Arena& arena) const {
  const auto dense = arena.allocate<const int16_t*>(features.size());
  const auto sparse = arena.allocate<Key>(features.size());
  size_t dense_count = 0;
  size_t sparse_count = 0;
  for (const Key feature : features) {
    const Key first = class_key(feature, 0, row_size);
    const int16_t* row = dense_rows_ ? dense_rows_->find(first) : nullptr;
    dense[dense_count] = row;
    sparse[sparse_count] = first;
    dense_count += size_t{row != nullptr};
    sparse_count += size_t{row == nullptr};
  }
  for (const Key first : sparse.first(sparse_count)) {
    prefetch_line(buckets() + home(first));
    prefetch_line(buckets() + home(first) + 1);  // Rows crowd each other out of their homes.
  }
  for (const int16_t* row : dense.first(dense_count)) {
    for (size_t column = 0; column < dense_rows_->width(); column += kRowBlock)
      prefetch_line(row + column);
  }
  return {dense.first(dense_count), sparse.first(sparse_count)};
}

void WeightTable::add_rows(const Rows& rows, std::span<Weight> scores) const {
  if (!rows.dense.empty()) add_dense_rows(rows.dense, scores.first(dense_rows_->width()));
  for (const Key first : rows.sparse) add_sparse_row(first, scores);
}

void WeightTable::add_sparse_row(Key first, std::span<Weight> scores) const {
  auto* sums = reinterpret_cast<uint32_t*>(scores.data());
  const Key last = std::min<Key>(first + (scores.size() - 1), kNoKey - 1);
  for (size_t index = bucket_of(first), lane = lane_of(buckets()[index], first);;
       ++index, lane = 0) {
    const Bucket& bucket = buckets()[index];
    for (; lane < kLanes && bucket.keys[lane] <= last; ++lane) {
      sums[bucket.keys[lane] - first] += static_cast<uint32_t>(bucket.values[lane]);
    }
    if (lane < kLanes && index >= home(last)) return;
  }
}

}  // namespace arcmix
