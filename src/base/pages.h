#pragma once

#include <cstddef>
#include <memory>

namespace arcmix {

/// Zeroed memory straight from the kernel, on huge pages where it has them. It is touched at once,
/// so that resident memory is flat and a shortage shows before any work is done.
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t bytes);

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

}  // namespace arcmix
