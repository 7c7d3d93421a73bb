#include "features/key_kernels.h"

#include <algorithm>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/key_kernels.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arcmix::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<Key, kKeyBlock>;

/// Several rows at once share the loads of the salts and the loop's overhead.
template <size_t kRows>
void project_some(const Projection& projection, const uint32_t* values, size_t inputs, Key* rows) {
  const size_t width = projection.blocks.size() * kKeyBlock;
  for (size_t column = 0; column < width; column += hn::Lanes(Tag())) {
    hn::Vec<Tag> keys[kRows];  // NOLINT(modernize-avoid-c-arrays): templates drop vector attributes
    for (auto& row : keys) row = hn::Zero(Tag());
    for (const Projection::Term& term : projection.blocks[column / kKeyBlock]) {
      const auto salts = hn::LoadU(Tag(), &term.salts[column % kKeyBlock]);
      for (size_t row = 0; row < kRows; ++row) {
        keys[row] =
            hn::Xor(keys[row], hn::Mul(hn::Set(Tag(), values[row * inputs + term.input]), salts));
      }
    }
    for (size_t row = 0; row < kRows; ++row)
      hn::StoreU(keys[row], Tag(), rows + row * width + column);
  }
}

void project(const Projection& projection, std::span<const uint32_t> values, size_t inputs,
             Key* rows) {
  const size_t width = projection.blocks.size() * kKeyBlock;
  size_t first = 0;
  for (; first + 4 * inputs <= values.size(); first += 4 * inputs, rows += 4 * width) {
    project_some<4>(projection, &values[first], inputs, rows);
  }
  for (; first < values.size(); first += inputs, rows += width) {
    project_some<1>(projection, &values[first], inputs, rows);
  }
}

/// With the number of rows fixed, their addresses stay in registers.
template <size_t kRows = 1>
void combine_fixed(std::span<const Key* const> rows, size_t rows_per_part, size_t count, Key* out) {
  if constexpr (kRows < kMostRowsPerPart) {
    if (rows_per_part > kRows) return combine_fixed<kRows + 1>(rows, rows_per_part, count, out);
  }
  for (size_t first = 0; first < rows.size(); first += kRows, out += count) {
    std::array<const Key*, kRows> own;
    for (size_t row = 0; row < kRows; ++row) own[row] = rows[first + row];
    for (size_t column = 0; column < count; column += hn::Lanes(Tag())) {
      auto keys = hn::LoadU(Tag(), own[0] + column);
      for (size_t row = 1; row < kRows; ++row)
        keys = hn::Xor(keys, hn::LoadU(Tag(), own[row] + column));
      hn::StoreU(keys, Tag(), out + column);
    }
  }
}

void combine(std::span<const Key* const> rows, size_t rows_per_part, size_t count, Key* out) {
  combine_fixed(rows, rows_per_part, count, out);
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(project);
HWY_EXPORT(combine);

void Projection::set_salt(size_t input, size_t column, Key salt) {
  std::vector<Term>& terms = blocks[column / kKeyBlock];
  auto term = std::ranges::find(terms, input, &Term::input);
  if (term == terms.end()) term = terms.insert(term, {{}, input});
  term->salts[column % kKeyBlock] = salt;
}

void project_rows(const Projection& projection, std::span<const uint32_t> values, size_t inputs,
                  Key* rows) {
  HWY_DYNAMIC_DISPATCH(project)(projection, values, inputs, rows);
}

void combine_rows(std::span<const Key* const> rows, size_t rows_per_part, size_t count, Key* keys) {
  HWY_DYNAMIC_DISPATCH(combine)(rows, rows_per_part, count, keys);
}

}  // namespace arcmix
#endif
