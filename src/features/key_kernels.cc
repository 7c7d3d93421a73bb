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
void project_some(const Projection& projection, const WordHashes* words, Key* rows) {
  const size_t width = projection.blocks.size() * kKeyBlock;
  for (size_t column = 0; column < width; column += hn::Lanes(Tag())) {
    hn::Vec<Tag> keys[kRows];  // NOLINT(modernize-avoid-c-arrays): templates drop vector attributes
    for (auto& row : keys) row = hn::Zero(Tag());
    for (const auto& [all_salts, input] : projection.blocks[column / kKeyBlock]) {
      const auto salts = hn::LoadU(Tag(), &all_salts[column % kKeyBlock]);
      const WordHashes* read = words + input.offset;
      for (size_t row = 0; row < kRows; ++row) {
        keys[row] = hn::Xor(keys[row], hn::Mul(hn::Set(Tag(), read[row][input.attribute]), salts));
      }
    }
    for (size_t row = 0; row < kRows; ++row)
      hn::StoreU(keys[row], Tag(), rows + row * width + column);
  }
}

void project_each(const Projection& projection, std::span<const WordHashes> words, Key* rows) {
  const size_t width = projection.blocks.size() * kKeyBlock;
  size_t first = 0;
  for (; first + 4 <= words.size(); first += 4) {
    project_some<4>(projection, &words[first], rows + first * width);
  }
  for (; first < words.size(); ++first) {
    project_some<1>(projection, &words[first], rows + first * width);
  }
}

void project_together(const Projection& projection, const WordHashes* const* words,
                      std::span<const Key* const> others, Key* row) {
  const size_t width = projection.blocks.size() * kKeyBlock;
  for (size_t column = 0; column < width; column += hn::Lanes(Tag())) {
    auto keys = hn::Zero(Tag());
    for (const Key* other : others) keys = hn::Xor(keys, hn::LoadU(Tag(), other + column));
    for (const auto& [salts, input] : projection.blocks[column / kKeyBlock]) {
      const auto value = hn::Set(Tag(), words[input.word][input.offset][input.attribute]);
      keys = hn::Xor(keys, hn::Mul(value, hn::LoadU(Tag(), &salts[column % kKeyBlock])));
    }
    hn::StoreU(keys, Tag(), row + column);
  }
}

/// With the number of rows fixed, their addresses stay in registers.
template <size_t kRows = 1>
void combine_fixed(std::span<const PickedRows> picked, size_t parts, size_t count, Key* out) {
  if constexpr (kRows < kMostRowsPerPart) {
    if (picked.size() > kRows) return combine_fixed<kRows + 1>(picked, parts, count, out);
  }
  for (size_t part = 0; part < parts; ++part, out += count) {
    std::array<const Key*, kRows> own;
    for (size_t row = 0; row < kRows; ++row)
      own[row] = picked[row].rows + picked[row].offsets[part];
    for (size_t column = 0; column < count; column += hn::Lanes(Tag())) {
      auto keys = hn::LoadU(Tag(), own[0] + column);
      for (size_t row = 1; row < kRows; ++row)
        keys = hn::Xor(keys, hn::LoadU(Tag(), own[row] + column));
      hn::StoreU(keys, Tag(), out + column);
    }
  }
}

void combine(std::span<const PickedRows> picked, size_t parts, size_t count, Key* out) {
  combine_fixed(picked, parts, count, out);
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(project_each);
HWY_EXPORT(project_together);
HWY_EXPORT(combine);

void Projection::set_salt(Input input, size_t column, Key salt) {
  std::vector<Term>& terms = blocks[column / kKeyBlock];
  auto term = std::ranges::find(terms, input, &Term::input);
  if (term == terms.end()) term = terms.insert(term, {{}, input});
  term->salts[column % kKeyBlock] = salt;
}

void project_rows(const Projection& projection, std::span<const WordHashes> words, Key* rows) {
  HWY_DYNAMIC_DISPATCH(project_each)(projection, words, rows);
}

void project_row(const Projection& projection, const WordHashes* const* words,
                 std::span<const Key* const> others, Key* row) {
  HWY_DYNAMIC_DISPATCH(project_together)(projection, words, others, row);
}

void combine_rows(std::span<const PickedRows> picked, size_t parts, size_t count, Key* keys) {
  HWY_DYNAMIC_DISPATCH(combine)(picked, parts, count, keys);
}

}  // namespace arcmix
#endif
