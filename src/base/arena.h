#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <utility>
#include "base/pages.h"
#include "base/sanitizer.h"

namespace arcmix {

/// Scratch memory for one thread. An allocation lives until the innermost `Scope` that was open
/// when it was made ends. Nothing is constructed or destroyed.
class Arena {
 public:
  /// Rewinds the arena when it ends. The memory stays for the next sentence.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena), block_(arena.block_), used_(arena.used_) {}
    ~Scope() { arena_.rewind(block_, used_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Arena& arena_;
    size_t block_;
    size_t used_;
  };

  static constexpr size_t kDefaultBytes = size_t{2} << 20;

  /// Starts with `planned_bytes`, and takes more only for a sentence that outgrows them.
  explicit Arena(size_t planned_bytes = kDefaultBytes);

  /// Uninitialised, and aligned for any vector instruction.
  template <class T>
  std::span<T> allocate(size_t count) {
    return {take<T>(count, kAlignment), count};
  }

  /// The same with no more alignment than T needs, for many small things.
  template <class T>
  T* pack(size_t count) {
    return take<T>(count, 8);
  }

  template <class T>
  std::span<T> filled(size_t count, const T& value) {
    const std::span<T> items = allocate<T>(count);
    std::fill(items.begin(), items.end(), value);
    return items;
  }

  /// Forgets every allocation. The memory stays.
  void clear() { rewind(0, 0); }

  /// Forgets every allocation and gives back all memory beyond the planned bytes.
  void reset();

  size_t reserved_bytes() const;

 private:
  static constexpr size_t kAlignment = 64;
  static size_t round_up(size_t bytes) { return (bytes + kAlignment - 1) & ~(kAlignment - 1); }

  template <class T>
  T* take(size_t count, size_t alignment) {
    static_assert(std::is_trivially_destructible_v<T>);
    const size_t bytes = count * sizeof(T);  // NOLINT(bugprone-sizeof-expression): may be a pointer
    used_ = (used_ + alignment - 1) & ~(alignment - 1);
    if (used_ + bytes > blocks_[block_].size()) open_block(bytes);
    std::byte* memory = blocks_[block_].data() + std::exchange(used_, used_ + bytes);
    allow_access(memory, bytes);
    return reinterpret_cast<T*>(memory);
  }

  void open_block(size_t bytes);
  void rewind(size_t block, size_t used);

  std::vector<Pages> blocks_;
  size_t block_ = 0;
  size_t used_ = 0;
};

inline std::string_view copy_text(std::string_view text, Arena& arena) {
  const std::span<char> copy = arena.allocate<char>(text.size());
  std::ranges::copy(text, copy.begin());
  return {copy.data(), copy.size()};
}

/// A list in an arena whose greatest length is known in advance.
template <class T>
class BoundedList {
 public:
  BoundedList(Arena& arena, size_t capacity) : slots_(arena.allocate<T>(capacity)) {}

  void push_back(const T& item) { slots_[size_++] = item; }
  T pop_back() { return slots_[--size_]; }
  void clear() { size_ = 0; }
  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  std::span<T> items() const { return slots_.first(size_); }

 private:
  std::span<T> slots_;
  size_t size_ = 0;
};

}  // namespace arcmix
