#include "cluster/cluster.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <numeric>

namespace arcmix {
namespace {

/// What mpirun, srun and their kin set for each rank.
bool was_launched() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

void copy_bytes(const void* from, size_t bytes, void* to) {
  std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
}

void to_bytes(std::span<const int> counts, size_t item_size, std::vector<int>& bytes,
              std::vector<int>& offsets) {
  size_t offset = 0;
  for (size_t rank = 0; rank < counts.size(); ++rank) {
    offsets[rank] = static_cast<int>(offset);
    bytes[rank] = static_cast<int>(counts[rank] * item_size);
    offset += counts[rank] * item_size;
  }
  if (offset > INT_MAX) fail("an exchange of {} bytes is more than MPI can count", offset);
}

}  // namespace

Cluster::Cluster() : launched_(was_launched()) {
  if (launched_) {
    MPI_Init(nullptr, nullptr);
    const auto ask = [](auto question, MPI_Comm ranks) {
      int answer = 0;
      question(ranks, &answer);
      return static_cast<uint32_t>(answer);
    };
    rank_ = ask(MPI_Comm_rank, MPI_COMM_WORLD);
    size_ = ask(MPI_Comm_size, MPI_COMM_WORLD);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    ranks_on_node_ = ask(MPI_Comm_size, node);
    MPI_Comm_free(&node);
  }
  for (auto* list :
       {&incoming_, &send_bytes_, &send_offsets_, &receive_bytes_, &receive_offsets_}) {
    list->resize(size_);
  }
}

void Cluster::finish() const {
  if (launched_) MPI_Finalize();
}

void Cluster::abort(int status) const {
  if (launched_) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

bool Cluster::start_collective() {
  ++traffic_.collectives;
  return size_ > 1;
}

void Cluster::sum(std::span<uint64_t> numbers) {
  if (!start_collective()) return;
  MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_UINT64_T,
                MPI_SUM, MPI_COMM_WORLD);
}

void Cluster::max(std::span<uint64_t> numbers) {
  if (!start_collective()) return;
  MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_UINT64_T,
                MPI_MAX, MPI_COMM_WORLD);
}

void Cluster::broadcast(void* data, size_t bytes, uint32_t source) {
  if (!start_collective()) return;
  MPI_Bcast(data, static_cast<int>(bytes), MPI_BYTE, static_cast<int>(source), MPI_COMM_WORLD);
  traffic_.bytes_received += source == rank_ ? 0 : bytes;
}

size_t Cluster::exchange_counts(std::span<const int> counts) {
  if (!start_collective()) return counts[0];
  MPI_Alltoall(counts.data(), 1, MPI_INT, incoming_.data(), 1, MPI_INT, MPI_COMM_WORLD);
  return std::accumulate(incoming_.begin(), incoming_.end(), size_t{0});
}

void Cluster::exchange_items(const void* items, std::span<const int> counts, void* received,
                             size_t size) {
  if (!start_collective()) return copy_bytes(items, counts[0] * size, received);
  to_bytes(counts, size, send_bytes_, send_offsets_);
  note_incoming(size);
  MPI_Alltoallv(items, send_bytes_.data(), send_offsets_.data(), MPI_BYTE, received,
                receive_bytes_.data(), receive_offsets_.data(), MPI_BYTE, MPI_COMM_WORLD);
}

size_t Cluster::gather_counts(size_t count) {
  if (!start_collective()) return count;
  const int own = static_cast<int>(count);
  MPI_Allgather(&own, 1, MPI_INT, incoming_.data(), 1, MPI_INT, MPI_COMM_WORLD);
  return std::accumulate(incoming_.begin(), incoming_.end(), size_t{0});
}

void Cluster::gather_items(const void* items, size_t count, void* received, size_t size) {
  if (!start_collective()) return copy_bytes(items, count * size, received);
  note_incoming(size);
  MPI_Allgatherv(items, static_cast<int>(count * size), MPI_BYTE, received, receive_bytes_.data(),
                 receive_offsets_.data(), MPI_BYTE, MPI_COMM_WORLD);
}

void Cluster::note_incoming(size_t item_size) {
  to_bytes(incoming_, item_size, receive_bytes_, receive_offsets_);
  traffic_.bytes_received +=
      receive_offsets_.back() + receive_bytes_.back() - receive_bytes_[rank_];
}

std::string Cluster::share_text(std::string text) {
  uint64_t length = text.size();
  broadcast(&length, sizeof length, 0);
  text.resize(length);
  broadcast(text.data(), text.size(), 0);
  return text;
}

File Cluster::share_file(const std::string& path) {
  constexpr size_t kChunkBytes = size_t{1} << 18;
  File source;
  File copy;
  together([&] {
    if (is_first()) source = File::open(path);
    if (size_ > 1 && !(is_first() && source.is_regular())) copy = File::scratch();
  });
  if (size_ == 1) return source;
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

void Cluster::together(const std::function<void()>& work) {
  std::string message;
  // The first rank that fails speaks for all.
  std::array<uint64_t, 3> verdict{};
  auto& [speaker, usage, someone_passed] = verdict;
  try {
    work();
    someone_passed = 1;
  } catch (const std::exception& error) {
    message = error.what();
    speaker = size_ - rank_;
    usage = dynamic_cast<const UsageError*>(&error) != nullptr ? 1 : 0;
  }
  max(verdict);
  if (speaker == 0) return;
  if (someone_passed != 0) message += fmt::format(" (on rank {})", rank_);
  throw SharedFailure(speaker == size_ - rank_ ? message : "", usage != 0);
}

}  // namespace arcmix
