#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "base/arena.h"
#include "base/file.h"

namespace arcmix {

/// Numbered lists of plain items kept on disk, so that what training remembers about each
/// sentence costs no resident memory. Threads may put different lists at once.
class SpillFile {
 public:
  template <class Item>
  void put(uint64_t number, std::span<Item> items) {
    const Extent extent{end_.fetch_add(items.size_bytes()), items.size()};
    data_.write_at(extent.offset, items.data(), items.size_bytes());
    index_.write_at(number * sizeof extent, &extent, sizeof extent);
  }

  template <class Item>
  std::span<Item> get(uint64_t number, Arena& arena) const {
    Extent extent{};
    index_.read_at(number * sizeof extent, &extent, sizeof extent);
    const std::span<Item> items = arena.allocate<Item>(extent.count);
    data_.read_at(extent.offset, items.data(), items.size_bytes());
    return items;
  }

 private:
  struct Extent {
    uint64_t offset;
    uint64_t count;
  };

  File data_ = File::scratch();
  File index_ = File::scratch();
  std::atomic<uint64_t> end_ = 0;
};

}  // namespace arcmix
