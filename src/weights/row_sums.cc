#include "weights/row_sums.h"

#include <array>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "weights/row_sums.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arcmix::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void add_short_rows(std::span<const int16_t* const> rows, std::span<Weight> scores) {
  const hn::CappedTag<Weight, kRowBlock / 4> tag;
  const hn::Rebind<int16_t, decltype(tag)> narrow;
  const size_t lanes = hn::Lanes(tag);
  const auto add = [&](auto sum, const int16_t* weights) HWY_ATTR {
    return hn::Add(sum, hn::PromoteTo(tag, hn::LoadU(narrow, weights)));
  };
  // Four sums at a time take a whole cache line from each row.
  for (size_t column = 0; column < scores.size(); column += 4 * lanes) {
    Weight* out = &scores[column];
    auto a = hn::LoadU(tag, out);
    auto b = hn::LoadU(tag, out + lanes);
    auto c = hn::LoadU(tag, out + 2 * lanes);
    auto d = hn::LoadU(tag, out + 3 * lanes);
    for (const int16_t* row : rows) {
      a = add(a, row + column);
      b = add(b, row + column + lanes);
      c = add(c, row + column + 2 * lanes);
      d = add(d, row + column + 3 * lanes);
    }
    hn::StoreU(a, tag, out);
    hn::StoreU(b, tag, out + lanes);
    hn::StoreU(c, tag, out + 2 * lanes);
    hn::StoreU(d, tag, out + 3 * lanes);
  }
}

/// Adds `kVectors` vectors' worth of columns, from `bytes` on, to `scores`.
template <size_t kVectors>
void add_byte_columns(const int8_t* bytes, std::span<const uint32_t> places, Weight* scores) {
  const hn::CappedTag<int16_t, kRowBlock / 2> tag;
  const hn::Rebind<int8_t, decltype(tag)> narrow;
  const size_t lanes = hn::Lanes(tag);
  decltype(hn::Zero(tag)) sums[kVectors];  // NOLINT(modernize-avoid-c-arrays): keeps attributes
  for (auto& sum : sums) sum = hn::Zero(tag);
  for (const size_t place : places) {
    for (size_t i = 0; i < kVectors; ++i) {
      sums[i] =
          hn::Add(sums[i], hn::PromoteTo(tag, hn::LoadU(narrow, bytes + 4 * place + i * lanes)));
    }
  }
  std::array<int16_t, kVectors * kRowBlock / 2> stored;
  for (size_t i = 0; i < kVectors; ++i) hn::StoreU(sums[i], tag, &stored[i * lanes]);
  for (size_t i = 0; i < kVectors * lanes; ++i) scores[i] += stored[i];
}

void add_byte_rows(const int8_t* bytes, std::span<const uint32_t> places,
                   std::span<Weight> scores) {
  constexpr size_t kMostRows = 256;  // Their sum surely fits in 16 bits.
  const size_t lanes = hn::Lanes(hn::CappedTag<int16_t, kRowBlock / 2>());
  for (size_t first = 0; first < places.size(); first += kMostRows) {
    const auto some = places.subspan(first, std::min(kMostRows, places.size() - first));
    size_t column = 0;
    for (; column + 4 * lanes <= scores.size(); column += 4 * lanes) {
      add_byte_columns<4>(bytes + column, some, &scores[column]);
    }
    if (column < scores.size()) add_byte_columns<2>(bytes + column, some, &scores[column]);
  }
}

void look_up_places(const OrderedTable<uint32_t>& table, std::span<const Key> features,
                    size_t row_size, uint32_t* HWY_RESTRICT places) {
  const hn::CappedTag<Key, OrderedTable<uint32_t>::kLanes> tag;
  for (const Key feature : features) {
    const Key key = class_key(feature, 0, row_size);
    const auto* bucket = table.buckets() + table.home(key);
    while (HWY_UNLIKELY(key > bucket->keys.back())) ++bucket;
    size_t lane = 0;
    for (size_t first = 0; first < bucket->keys.size(); first += hn::Lanes(tag)) {
      lane += hn::CountTrue(tag, hn::Lt(hn::Load(tag, &bucket->keys[first]), hn::Set(tag, key)));
    }
    *places++ = bucket->values[lane] & -uint32_t{bucket->keys[lane] == key};
  }
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(add_short_rows);
HWY_EXPORT(add_byte_rows);
HWY_EXPORT(look_up_places);

void add_dense_rows(std::span<const int16_t* const> rows, std::span<Weight> scores) {
  HWY_DYNAMIC_DISPATCH(add_short_rows)(rows, scores);
}

void add_dense_rows(const int8_t* bytes, std::span<const uint32_t> places,
                    std::span<Weight> scores) {
  HWY_DYNAMIC_DISPATCH(add_byte_rows)(bytes, places, scores);
}

void find_places(const OrderedTable<uint32_t>& table, std::span<const Key> features,
                 size_t row_size, uint32_t* places) {
  HWY_DYNAMIC_DISPATCH(look_up_places)(table, features, row_size, places);
}

}  // namespace arcmix
#endif
