#include "base/arena.h"

namespace arcmix {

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
