#include "features/key_kernels.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/key_kernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arcmix::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void project(std::span<const uint32_t> values, size_t inputs, std::span<const Key> salts,
             Key* rows) {
  const hn::CappedTag<Key, kKeyBlock> tag;
  const size_t width = salts.size() / inputs;
  for (size_t first = 0; first < values.size(); first += inputs, rows += width) {
    for (size_t column = 0; column < width; column += hn::Lanes(tag)) {
      auto keys = hn::Zero(tag);
      for (size_t input = 0; input < inputs; ++input) {
        keys = hn::Xor(keys, hn::Mul(hn::Set(tag, values[first + input]),
                                     hn::LoadU(tag, &salts[input * width + column])));
      }
      hn::StoreU(keys, tag, rows + column);
    }
  }
}

void combine(std::span<const Key* const> rows, size_t rows_per_part, size_t count, Key* out) {
  const hn::CappedTag<Key, kKeyBlock> tag;
  for (size_t first = 0; first < rows.size(); first += rows_per_part, out += count) {
    for (size_t column = 0; column < count; column += hn::Lanes(tag)) {
      auto keys = hn::LoadU(tag, rows[first] + column);
      for (size_t row = 1; row < rows_per_part; ++row) {
        keys = hn::Xor(keys, hn::LoadU(tag, rows[first + row] + column));
      }
      hn::StoreU(keys, tag, out + column);
    }
  }
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(project);
HWY_EXPORT(combine);

void project_rows(std::span<const uint32_t> values, size_t inputs, std::span<const Key> salts,
                  Key* rows) {
  HWY_DYNAMIC_DISPATCH(project)(values, inputs, salts, rows);
}

void combine_rows(std::span<const Key* const> rows, size_t rows_per_part, size_t count, Key* keys) {
  HWY_DYNAMIC_DISPATCH(combine)(rows, rows_per_part, count, keys);
}

}  // namespace arcmix
#endif
