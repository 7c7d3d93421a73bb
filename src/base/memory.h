// Memory that we manage ourselves: pages from the kernel, and arenas in them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>  // Its macros know how each compiler announces the sanitizer.
#else
#define ASAN_POISON_MEMORY_REGION(memory, bytes) ((void)(memory), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes) ((void)(memory), (void)(bytes))
#endif

namespace arcmix {

inline void forbid_access(void* memory, size_t bytes) { ASAN_POISON_MEMORY_REGION(memory, bytes); }
inline void allow_access(void* memory, size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(memory, bytes); }

/// Starts to fetch a line into the second-level cache only. Scattered reads of a table that is
/// larger than the cache go faster this way than with a fetch into the first level.
inline void prefetch_line(const void* address) { __builtin_prefetch(address, 0, 2); }

/// Zeroed memory straight from the kernel, on huge pages where it has them. It is touched at once,
/// so that resident memory is flat and a shortage shows before any work is done.
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t bytes);
  /// For a caller that will at once write all of it.
  static Pages untouched(size_t bytes);

  /// The memory that a block really takes, as a large one is made of whole huge pages.
  static size_t resident_for(size_t bytes);

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  struct Unmap {
    size_t bytes;
    void operator()(std::byte* memory) const;
  };
  std::unique_ptr<std::byte, Unmap> memory_{nullptr, Unmap{0}};
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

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
