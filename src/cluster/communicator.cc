#include "cluster/communicator.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <numeric>

namespace arcmix {

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

std::string rank_name(uint64_t rank, std::string_view host) {
  return fmt::format("rank {} ({})", rank, host);
}

std::span<const std::byte> Cargo::part_for(uint32_t rank) const {
  if (rank == left_out_) return {};
  if (starts_.empty()) return bytes_;
  return bytes_.first(starts_[rank + 1] * item_bytes_).subspan(starts_[rank] * item_bytes_);
}

std::byte* Cargo::make_room(std::span<const size_t> bytes) const {
  for (size_t rank = 0; rank < received_counts_.size(); ++rank) {
    received_counts_[rank] = bytes[rank] / item_bytes_;
  }
  return resize_(std::accumulate(bytes.begin(), bytes.end(), size_t{0}) / item_bytes_);
}

void LoneProcess::exchange(std::initializer_list<Cargo> cargoes, std::span<uint64_t> /*sums*/,
                           const std::function<void()>& meanwhile) {
  ++collectives_;
  if (meanwhile) meanwhile();
  for (const Cargo& cargo : cargoes) {
    const std::span<const std::byte> own = cargo.part_for(0);
    std::ranges::copy(own, cargo.make_room(std::array{own.size()}));
  }
}

bool Communicator::any(bool flag) {
  uint64_t number = flag ? 1 : 0;
  max({&number, 1});
  return number != 0;
}

std::string Communicator::share_text(std::string text) {
  uint64_t length = text.size();
  broadcast(&length, sizeof length, 0);
  text.resize(length);
  broadcast(text.data(), text.size(), 0);
  return text;
}

File Communicator::share_file(const std::string& path) {
  File source;
  File copy;
  fail_as_one([&] {
    if (is_first()) source = File::open(path);
    if (size() > 1 && !(is_first() && source.is_regular())) copy = File::scratch();
  });
  if (size() == 1) return source;
  const std::string name = share_text(source.name());
  for (uint64_t offset = 0;;) {
    std::string chunk(is_first() ? kChunkBytes : 0, '\0');
    if (is_first()) chunk.resize(source.read_some(chunk.data(), chunk.size()));
    chunk = share_text(std::move(chunk));
    if (chunk.empty()) break;
    if (copy.is_open()) copy.write_at(offset, chunk.data(), chunk.size());
    offset += chunk.size();
  }
  File shared = (copy.is_open() ? copy : source).duplicate(name);
  shared.rewind();
  return shared;
}

void Communicator::fail_as_one(const std::function<void()>& work) {
  std::string message;
  std::exception_ptr cause;
  // The first rank that fails speaks for all.
  std::array<uint64_t, 3> verdict{};
  auto& [speaker, usage, someone_passed] = verdict;
  try {
    work();
    someone_passed = 1;
  } catch (const std::exception& error) {
    message = error.what();
    cause = std::current_exception();
    speaker = size() - rank();
    usage = dynamic_cast<const UsageError*>(&error) != nullptr ? 1 : 0;
  }
  max(verdict);
  if (speaker == 0) return;
  if (someone_passed != 0) message += fmt::format(" (on rank {}, {})", rank(), host_of(rank()));
  throw SharedFailure(speaker == size() - rank() ? message : "", usage != 0, cause);
}

}  // namespace arcmix
