#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file.h"

namespace arcmix {

/// A failure that every rank knows of, so that all can stop in good order. One rank has the cause;
/// the others have an empty message.
class SharedFailure : public Error {
 public:
  SharedFailure(const std::string& message, bool usage) : Error(message), is_usage(usage) {}
  bool is_usage;
};

/// The ranks of a job, which may be just this process. Every method but the accessors and `abort`
/// is a collective: all ranks call it, in the same order.
class Cluster {
 public:
  /// What this rank has exchanged so far.
  struct Traffic {
    uint64_t collectives = 0;
    uint64_t bytes_received = 0;
  };

  /// Under a launcher it starts MPI, which a process can do only once. A lone process does not:
  /// Open MPI would want ssh, and lone processes that start together race for one scratch folder.
  Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  /// Not left to a destructor, where it would hang the job if one rank threw.
  void finish() const;
  /// Ends every rank, wherever it is.
  [[noreturn]] void abort(int status) const;

  uint32_t rank() const { return rank_; }
  uint32_t size() const { return size_; }
  bool is_first() const { return rank_ == 0; }
  uint32_t ranks_on_node() const { return ranks_on_node_; }
  Traffic traffic() const { return traffic_; }

  /// Allreduces, in place.
  void sum(std::span<uint64_t> numbers);
  void max(std::span<uint64_t> numbers);

  /// Sends the next `counts[r]` items to each rank r. `received` comes in order of rank.
  template <class T>
  void all_to_all(std::span<const T> items, std::span<const int> counts, std::vector<T>& received) {
    received.resize(exchange_counts(counts));
    exchange_items(items.data(), counts, received.data(), sizeof(T));
  }

  /// Gives every rank the items of all, in order of rank.
  template <class T>
  void all_gather(std::span<const T> items, std::vector<T>& received) {
    received.resize(gather_counts(items.size()));
    gather_items(items.data(), items.size(), received.data(), sizeof(T));
  }

  /// Streams what each rank in turn produces to all ranks, in bounded chunks. `produce(emit)` calls
  /// `emit(item)` for this rank's items; `consume(item)` gets everyone's.
  template <class T, class Produce, class Consume>
  void relay(Produce produce, Consume consume) {
    constexpr size_t kChunk = (size_t{1} << 18) / sizeof(T);
    std::vector<T> chunk;
    for (uint32_t source = 0; source < size_; ++source) {
      // A chunk that is not full is the last.
      const auto pass_on = [&] {
        uint64_t count = chunk.size();
        broadcast(&count, sizeof count, source);
        chunk.resize(count);
        broadcast(chunk.data(), count * sizeof(T), source);
        for (const T& item : chunk) consume(item);
        chunk.clear();
        return count == kChunk;
      };
      if (source == rank_) {
        produce([&](const T& item) {
          chunk.push_back(item);
          if (chunk.size() == kChunk) pass_on();
        });
      }
      while (pass_on()) continue;
    }
  }

  /// The first rank's text.
  std::string share_text(std::string text);

  /// Opens `path` on the first rank, which alone has standard input and need not share a disk with
  /// the others. They get a scratch copy under the same name.
  File share_file(const std::string& path);

  /// Runs `work`, which must use no collective. If it throws on any rank, all throw SharedFailure.
  void together(const std::function<void()>& work);

 private:
  /// Counts it, and says whether there is any other rank to do it with.
  bool start_collective();
  void broadcast(void* data, size_t bytes, uint32_t source);
  size_t exchange_counts(std::span<const int> counts);
  void exchange_items(const void* items, std::span<const int> counts, void* received, size_t size);
  size_t gather_counts(size_t count);
  void gather_items(const void* items, size_t count, void* received, size_t size);
  void note_incoming(size_t item_size);

  bool launched_;
  uint32_t rank_ = 0;
  uint32_t size_ = 1;
  uint32_t ranks_on_node_ = 1;
  Traffic traffic_;
  std::vector<int> incoming_;  // Items from each rank; the others are MPI's arguments, in bytes.
  std::vector<int> send_bytes_, send_offsets_, receive_bytes_, receive_offsets_;
};

}  // namespace arcmix
