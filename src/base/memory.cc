#include "base/memory.h"

#include <sys/mman.h>

#include "base/error.h"
#include "base/resources.h"

namespace arcmix {
namespace {

constexpr size_t kSmallPage = 4096;
constexpr size_t kHugePage = 2 * kMebibyte;

bool takes_huge_pages(size_t bytes) { return bytes >= kHugePage / 2; }

}  // namespace

size_t Pages::resident_for(size_t bytes) {
  return takes_huge_pages(bytes) ? (bytes + kHugePage - 1) / kHugePage * kHugePage : bytes;
}

Pages::Pages(size_t bytes) : Pages(untouched(bytes)) {
  for (size_t offset = 0; offset < resident_for(bytes); offset += kSmallPage)
    data_[offset] = std::byte{0};
}

Pages Pages::untouched(size_t bytes) {
  Pages pages;
  if (bytes == 0) return pages;
  // Only whole, aligned spans can become huge pages. What is mapped round them stays untouched.
  const bool huge = takes_huge_pages(bytes);
  const size_t used = resident_for(bytes);
  size_t mapped = huge ? used + kHugePage : used;
  void* memory = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail_system("out of memory", "allocate " + format_bytes(bytes));
  pages.memory_ = {static_cast<std::byte*>(memory), Unmap{mapped}};
  if (huge) madvise(std::align(kHugePage, used, memory, mapped), used, MADV_HUGEPAGE);
  pages.data_ = static_cast<std::byte*>(memory);
  pages.size_ = bytes;
  return pages;
}

void Pages::Unmap::operator()(std::byte* memory) const {
  allow_access(memory, bytes);
  munmap(memory, bytes);
}

Arena::Arena(size_t planned_bytes) {
  blocks_.emplace_back(round_up(std::max(planned_bytes, kAlignment)));
  forbid_access(blocks_[0].data(), blocks_[0].size());
}

void Arena::reset() {
  rewind(0, 0);
  blocks_.resize(1);
}

size_t Arena::reserved_bytes() const {
  size_t bytes = 0;
  for (const Pages& block : blocks_) bytes += block.size();
  return bytes;
}

void Arena::open_block(size_t bytes) {
  constexpr size_t kSmallestBlock = size_t{2} << 20;
  const size_t next = block_ + 1;
  if (next == blocks_.size() || blocks_[next].size() < bytes) {
    blocks_.resize(next);
    const Pages& block = blocks_.emplace_back(round_up(std::max(bytes, kSmallestBlock)));
    forbid_access(block.data(), block.size());
  }
  block_ = next;
  used_ = 0;
}

void Arena::rewind(size_t block, size_t used) {
  for (; block_ > block; used_ = blocks_[--block_].size()) {
    forbid_access(blocks_[block_].data(), used_);
  }
  forbid_access(blocks_[block].data() + used, used_ - used);
  used_ = used;
}

}  // namespace arcmix
