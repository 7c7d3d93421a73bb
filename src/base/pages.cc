#include "base/pages.h"

#include <sys/mman.h>

#include "base/byte_size.h"
#include "base/error.h"
#include "base/sanitizer.h"

namespace arcmix {
namespace {

constexpr size_t kSmallPage = 4096;
constexpr size_t kHugePage = 2 * kMebibyte;

bool takes_huge_pages(size_t bytes) { return bytes >= kHugePage / 2; }

}  // namespace

size_t Pages::resident_for(size_t bytes) {
  return takes_huge_pages(bytes) ? (bytes + kHugePage - 1) / kHugePage * kHugePage : bytes;
}

Pages::Pages(size_t bytes) : size_(bytes) {
  if (bytes == 0) return;
  // Only whole, aligned spans can become huge pages. What is mapped round them stays untouched.
  const bool huge = takes_huge_pages(bytes);
  const size_t used = resident_for(bytes);
  size_t mapped = huge ? used + kHugePage : used;
  void* memory = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail_system("out of memory", "allocate " + format_bytes(bytes));
  memory_ = {static_cast<std::byte*>(memory), Unmap{mapped}};
  if (huge) madvise(std::align(kHugePage, used, memory, mapped), used, MADV_HUGEPAGE);
  data_ = static_cast<std::byte*>(memory);
  for (size_t offset = 0; offset < used; offset += kSmallPage) data_[offset] = std::byte{0};
}

void Pages::Unmap::operator()(std::byte* memory) const {
  allow_access(memory, bytes);
  munmap(memory, bytes);
}

}  // namespace arcmix
