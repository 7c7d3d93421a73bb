// Dividing work into even slices, for threads or ranks.
#pragma once

#include <cstddef>
#include <span>

namespace arcmix {

/// Where one of several even slices of `size` items starts. Each is made of whole `unit`s.
constexpr size_t start_of_slice(size_t size, size_t slice, size_t slices, size_t unit = 1) {
  return size / unit * slice / slices * unit;
}

template <class Item>
std::span<Item> slice_of(std::span<Item> all, size_t slice, size_t slices, size_t unit = 1) {
  return all.first(start_of_slice(all.size(), slice + 1, slices, unit))
      .subspan(start_of_slice(all.size(), slice, slices, unit));
}

}  // namespace arcmix
