#include "base/pages.h"

#include <sys/mman.h>

#include "base/byte_size.h"
#include "base/error.h"
#include "base/sanitizer.h"

namespace arcmix {

Pages::Pages(size_t bytes) {
  constexpr size_t kSmallestPage = 4096;
  if (bytes == 0) return;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail_system("out of memory", "allocate " + format_bytes(bytes));
  memory_ = {static_cast<std::byte*>(memory), Unmap{bytes}};
  madvise(memory, bytes, MADV_HUGEPAGE);  // Only advice: small pages work too.
  for (size_t offset = 0; offset < bytes; offset += kSmallestPage) data()[offset] = std::byte{0};
}

void Pages::Unmap::operator()(std::byte* memory) const {
  allow_access(memory, bytes);
  munmap(memory, bytes);
}

}  // namespace arcmix
