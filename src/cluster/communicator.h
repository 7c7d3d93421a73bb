#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "base/resources.h"

namespace arcmix {

/// A failure that every rank knows of, so that all can stop in good order. One rank has the cause;
/// the others have an empty message.
class SharedFailure : public Error {
 public:
  SharedFailure(const std::string& message, bool usage, const std::exception_ptr& thrown)
      : Error(message), is_usage(usage) {
    cause = thrown;
  }
  bool is_usage;
  std::exception_ptr cause;  // What this rank threw, if anything.
};

std::string host_name();
/// As in "rank 3 (node07)".
std::string rank_name(uint64_t rank, std::string_view host);

/// Items that a rank sends in an exchange, and the list that gets those of all ranks, in order of
/// rank. It only points to both.
class Cargo {
 public:
  /// Every rank gets all the items.
  template <class T>
  Cargo(std::span<const T> items, std::vector<T>& received) : Cargo(items, {}, received, {}) {}
  /// Rank r gets the items from `starts[r]` up to `starts[r + 1]`. `received_counts` is empty, or
  /// says afterwards how many each rank sent.
  template <class T>
  Cargo(std::span<const T> items, std::span<const size_t> starts, std::vector<T>& received,
        std::span<size_t> received_counts)
      : bytes_(std::as_bytes(items)),
        item_bytes_(sizeof(T)),
        starts_(starts),
        received_counts_(received_counts),
        resize_([&received](size_t count) {
          received.resize(count);
          return reinterpret_cast<std::byte*>(received.data());
        }) {}

  /// The same, but `rank` gets none of these items. A sender need not get its own back.
  Cargo except_for(uint32_t rank) && {
    left_out_ = rank;
    return std::move(*this);
  }

  std::span<const std::byte> part_for(uint32_t rank) const;
  /// Makes room for so many bytes from each rank, and returns its start.
  std::byte* make_room(std::span<const size_t> bytes) const;

 private:
  std::span<const std::byte> bytes_;
  size_t item_bytes_;
  std::span<const size_t> starts_;
  std::span<size_t> received_counts_;
  std::function<std::byte*(size_t count)> resize_;
  std::optional<uint32_t> left_out_;
};

/// The ranks of a job, which may be just this process. Every method but the accessors and `abort`
/// is a collective: all ranks call it, in the same order, from the thread that joined the job.
class Communicator {
 public:
  /// This process's part in the job.
  struct Membership {
    uint32_t rank = 0;
    std::vector<std::string> hosts{host_name()};  // Of each rank.
    uint32_t ranks_on_node = 1;
    unsigned cores = 1;  // Its share of those that the node's ranks may use.
  };

  /// What this rank has exchanged so far.
  struct Traffic {
    uint64_t collectives = 0;
    uint64_t bytes_received = 0;
    double waiting_seconds = 0;  // Without the time in which other processes had its core.
  };

  virtual ~Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  /// Leaves the job. A destructor must not, as that would hang the job if one rank threw.
  virtual void finish() = 0;
  /// Ends every rank, wherever it is.
  [[noreturn]] virtual void abort(int status) = 0;

  uint32_t rank() const { return membership_.rank; }
  uint32_t size() const { return static_cast<uint32_t>(membership_.hosts.size()); }
  const std::string& host_of(uint32_t rank) const { return membership_.hosts[rank]; }
  std::string name_of(uint32_t rank) const { return rank_name(rank, host_of(rank)); }
  bool is_first() const { return rank() == 0; }
  uint32_t ranks_on_node() const { return membership_.ranks_on_node; }
  unsigned cores() const { return membership_.cores; }
  virtual Traffic traffic() const = 0;

  /// Allreduces, in place.
  virtual void sum(std::span<uint64_t> numbers) = 0;
  virtual void max(std::span<uint64_t> numbers) = 0;

  virtual void broadcast(void* data, size_t bytes, uint32_t source) = 0;

  /// Delivers all the cargoes and adds up `sums`, in one trip across the network. `meanwhile` is
  /// empty, or runs while they travel. It must use no collective, and leave the cargoes alone.
  virtual void exchange(std::initializer_list<Cargo> cargoes, std::span<uint64_t> sums,
                        const std::function<void()>& meanwhile) = 0;

  /// Gives every rank the items of all, in order of rank.
  template <class T>
  void all_gather(std::span<const T> items, std::vector<T>& received) {
    exchange({{items, received}}, {}, {});
  }

  /// Gives the first rank the items of all, in order of rank, and the others nothing.
  template <class T>
  void gather(std::span<const T> items, std::vector<T>& received, std::span<uint64_t> sums = {}) {
    std::vector<size_t> starts(size() + 1, items.size());
    starts[0] = 0;
    exchange({{items, starts, received, {}}}, sums, {});
  }

  enum class Receivers : uint8_t { kAll, kFirst };

  /// Streams what each rank in turn produces, in bounded chunks. `produce(emit)` calls `emit(item)`
  /// for this rank's items, and on each receiver `consume(item)` gets everyone's.
  template <class T, class Produce, class Consume>
  void relay(Produce produce, Consume consume, Receivers receivers = Receivers::kAll) {
    constexpr size_t kChunk = kChunkBytes / sizeof(T);
    std::vector<T> chunk;
    for (uint32_t source = 0; source < size(); ++source) {
      // A chunk that is not full is the last.
      const auto pass_on = [&] {
        const uint64_t count = pass_chunk(chunk, source, receivers);
        for (const T& item : chunk) consume(item);
        chunk.clear();
        return count == kChunk;
      };
      if (source == rank()) {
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

  /// Whether `flag` is set on any rank.
  bool any(bool flag);

  /// Opens `path` on the first rank, which alone has standard input and need not share a disk with
  /// the others. They get a scratch copy under the same name.
  File share_file(const std::string& path);

  /// Runs `work`, which must use no collective. If it throws on any rank, all throw SharedFailure.
  void fail_as_one(const std::function<void()>& work);

 protected:
  explicit Communicator(Membership membership) : membership_(std::move(membership)) {}

 private:
  static constexpr size_t kChunkBytes = size_t{1} << 18;

  /// Leaves the source's chunk with the receivers alone, and tells all ranks its size.
  template <class T>
  uint64_t pass_chunk(std::vector<T>& chunk, uint32_t source, Receivers receivers) {
    uint64_t count = chunk.size();
    if (receivers == Receivers::kAll) {
      broadcast(&count, sizeof count, source);
      chunk.resize(count);
      broadcast(chunk.data(), count * sizeof(T), source);
    } else {
      gather<T>(std::exchange(chunk, {}), chunk, {&count, 1});
    }
    return count;
  }

  Membership membership_;
};

/// A job of one rank, without MPI.
class LoneProcess final : public Communicator {
 public:
  LoneProcess() : Communicator({.cores = usable_cores()}) {}

  void finish() override {}
  [[noreturn]] void abort(int status) override { std::_Exit(status); }
  Traffic traffic() const override { return {.collectives = collectives_}; }
  void sum(std::span<uint64_t> /*numbers*/) override { ++collectives_; }
  void max(std::span<uint64_t> /*numbers*/) override { ++collectives_; }
  void exchange(std::initializer_list<Cargo> cargoes, std::span<uint64_t> sums,
                const std::function<void()>& meanwhile) override;

  void broadcast(void* /*data*/, size_t /*bytes*/, uint32_t /*source*/) override { ++collectives_; }

 private:
  uint64_t collectives_ = 0;  // Counted all the same, so that the log shows what a job would need.
};

}  // namespace arcmix
