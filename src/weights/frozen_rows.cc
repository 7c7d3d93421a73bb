#include "weights/frozen_rows.h"

#include <bit>
#include <cstring>

#include "weights/row_sums.h"

namespace arcmix {
namespace {

using Entry = FrozenRows::Entry;
using Index = OrderedTable<uint32_t>;

/// Sparse rows are read in runs of this many entries, whatever their length.
constexpr size_t kRun = 8;
constexpr size_t kLine = 64 / sizeof(Entry);
constexpr size_t kMostBytesPerWeight = 2 * sizeof(Entry);  // In a row of one.

/// Calls `visit(key of class 0, entries)` for each row.
template <class Visit>
void for_each_row(const PackedWeights& packed, size_t classes, Visit visit) {
  const size_t row_size = std::bit_ceil(classes);
  std::vector<Entry> row;
  Key first = 0;
  packed.for_each_value([&](Key key, int16_t value) {
    if (!row.empty() && key - first >= row_size) {
      visit(first, row);
      row.clear();
    }
    first = class_key(key, 0, row_size);
    if (key - first >= classes) return;
    row.push_back(
        {static_cast<uint16_t>(key - first),
         std::clamp<int16_t>(value, -FrozenRows::kLargestValue, FrozenRows::kLargestValue)});
  });
  if (!row.empty()) visit(first, row);
}

size_t most_row_bytes(size_t weights) {
  return weights * kMostBytesPerWeight + (kRun + kLine + 1) * sizeof(Entry);
}

}  // namespace

FrozenRows::FrozenRows(size_t classes, size_t capacity)
    : classes_(classes),
      width_(row_width(classes)),
      places_(Index::slots_for(capacity)),
      pages_(most_row_bytes(capacity)) {}

void FrozenRows::assign(const PackedWeights& packed) {
  const size_t longest_sparse =
      width_ < kRowBlock ? width_ : std::max(kRun, width_ / kMostBytesPerWeight);
  size_t rows = 0;
  size_t dense_rows = 0;
  size_t entries = 1;
  for_each_row(packed, classes_, [&](Key /*first*/, std::span<const Entry> row) {
    ++rows;
    dense_rows += size_t{row.size() > longest_sparse};
    entries += row.size() > longest_sparse ? 0 : 1 + row.size();
  });
  if (places_.bytes() < Index::bytes_for(Index::slots_for(rows))) {
    places_ = Index(Index::slots_for(rows));
  } else {
    places_.clear();
  }
  first_dense_ = static_cast<uint32_t>((entries + kRun + kLine) / kLine * kLine);
  const size_t bytes = first_dense_ * sizeof(Entry) + dense_rows * width_;
  if (pages_.size() < bytes) pages_ = Pages(bytes);
  std::fill_n(dense_row(first_dense_), dense_rows * width_, 0);

  uint32_t next_dense = first_dense_;
  uint32_t next_sparse = 1;
  for_each_row(packed, classes_, [&](Key first, std::span<const Entry> row) {
    if (row.size() > longest_sparse) {
      places_.append(first, next_dense);
      for (const Entry entry : row)
        dense_row(next_dense)[entry.column] = static_cast<int8_t>(entry.value);
      next_dense += width_ / sizeof(Entry);
    } else {
      places_.append(first, next_sparse);
      *sparse_row(next_sparse) = {static_cast<uint16_t>(row.size()), 0};
      std::ranges::copy(row, sparse_row(next_sparse + 1));
      next_sparse += 1 + row.size();
    }
  });
}

size_t FrozenRows::bytes_for(size_t weights) {
  return Pages::resident_for(Index::bytes_for(Index::slots_for(weights))) +
         Pages::resident_for(most_row_bytes(weights));
}

void FrozenRows::prefetch_rows(std::span<const Key> features, size_t row_size) const {
  for (const Key feature : features) {
    __builtin_prefetch(places_.buckets() + places_.home(class_key(feature, 0, row_size)));
  }
}

FrozenRows::Rows FrozenRows::find_rows(std::span<const Key> features, size_t row_size,
                                       Arena& arena) const {
  const std::span<uint32_t> places = arena.allocate<uint32_t>(2 * features.size());
  const std::span<uint32_t> dense = places.first(features.size());
  const std::span<uint32_t> sparse = places.last(features.size());
  find_places(places_, features, row_size, sparse.data());
  size_t dense_count = 0;
  size_t sparse_count = 0;
  const uint32_t first_dense = first_dense_;
  for (const uint32_t place : sparse) {
    const bool is_dense = place >= first_dense;
    __builtin_prefetch(sparse_row(place));
    __builtin_prefetch(sparse_row(place) + kRun + kRun * size_t{is_dense});
    dense[dense_count] = sparse[sparse_count] = place;
    dense_count += size_t{is_dense};
    sparse_count += size_t{place != 0} - size_t{is_dense};
  }
  return {dense.first(dense_count), sparse.first(sparse_count)};
}

void FrozenRows::add_rows(const Rows& rows, std::span<Weight> scores) const {
  if (!rows.dense.empty()) add_dense_rows(dense_row(0), rows.dense, scores.first(width_));

  // A loop over each row would mispredict its end, so the rows are strung together first.
  std::array<Entry, 32 * kRun> strung;
  size_t count = 0;
  const auto add_strung = [&] {
    for (const Entry entry : std::span(strung).first(count)) scores[entry.column] += entry.value;
    count = 0;
  };
  for (const uint32_t place : rows.sparse) {
    const Entry* row = sparse_row(place);
    for (size_t done = 0; done < row->column; done += kRun) {
      if (count + kRun > strung.size()) add_strung();
      std::memcpy(&strung[count], row + 1 + done, kRun * sizeof(Entry));
      count += std::min(kRun, row->column - done);
    }
  }
  add_strung();
}

}  // namespace arcmix
