#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <mutex>
#include <thread>

#include "base/resources.h"
#include "base/strings.h"
#include "cluster/launch.h"
#include "cluster/stall_watch.h"

namespace arcmix {
namespace {

enum Tag : int { kHeaderTag, kCargoTag, kSignTag };

uint32_t ask(int (*question)(MPI_Comm, int*), MPI_Comm ranks) {
  int answer = 0;
  question(ranks, &answer);
  return static_cast<uint32_t>(answer);
}

/// Ranks may be bound to cores of their own, to sockets, or not at all. A core counts for each of
/// the ranks that may run on it in equal parts, and so does a CPU quota.
unsigned share_of_cores(MPI_Comm node) {
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<int> users(CPU_SETSIZE);
  for (size_t core = 0; core < users.size(); ++core) users[core] = CPU_ISSET(core, &own) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, node);
  double share = 1e-6;  // So that three thirds make a whole.
  for (size_t core = 0; core < users.size(); ++core) {
    if (CPU_ISSET(core, &own)) share += 1.0 / users[core];
  }
  const unsigned quota = cpu_quota() / ask(MPI_Comm_size, node);
  return std::max(1U, std::min(static_cast<unsigned>(share), quota));
}

std::vector<std::string> gather_hosts() {
  using Name = std::array<char, HOST_NAME_MAX + 1>;
  Name own{};
  host_name().copy(own.data(), HOST_NAME_MAX);
  std::vector<Name> all(ask(MPI_Comm_size, MPI_COMM_WORLD));
  MPI_Allgather(own.data(), sizeof own, MPI_CHAR, all.data(), sizeof own, MPI_CHAR, MPI_COMM_WORLD);
  std::vector<std::string> hosts;
  hosts.reserve(all.size());
  for (const Name& name : all) hosts.emplace_back(name.data());
  return hosts;
}

Communicator::Membership join_world() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  if (provided < MPI_THREAD_SERIALIZED) {
    MPI_Finalize();
    fail("this MPI library serves only one thread; use one that has MPI_THREAD_SERIALIZED");
  }
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  Communicator::Membership membership{ask(MPI_Comm_rank, MPI_COMM_WORLD), gather_hosts(),
                                      ask(MPI_Comm_size, node), share_of_cores(node)};
  MPI_Comm_free(&node);
  return membership;
}

/// A thread that calls `tick` at each tick of a StallWatch, until this ends.
class Ticker {
 public:
  Ticker(const Patience& patience, std::function<void()> tick)
      : thread_([seconds = StallWatch::tick_seconds(patience.seconds),
                 tick = std::move(tick)](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any never;
          const auto is_stopped = [&] { return stop.stop_requested(); };
          while (!never.wait_for(lock, stop, std::chrono::duration<double>(seconds), is_stopped))
            tick();
        }) {}

 private:
  std::jthread thread_;
};

/// Warns that `waiter` has waited for `whom`, or says that it gives up and returns true.
bool report_stall(const Patience& patience, const StallWatch::Stall& stall, std::string_view waiter,
                  std::string_view whom) {
  const std::string waited =
      fmt::format("{} has waited {} for {}", waiter, format_duration(stall.seconds), whom);
  if (!stall.is_fatal) {
    // A note is never held back, as a warning is among many about the data.
    patience.reporter->note(fmt::format("warning: {}; the job will end after {} (⟦--timeout⟧)",
                                        waited, format_duration(patience.seconds)));
    return false;
  }
  constexpr unsigned kSecondsToLeave = 10;
  alarm(kSecondsToLeave);  // Printing and aborting both need a launcher, which may be lost too.
  patience.reporter->note(fmt::format("{}, and ends the job; {}", waited, patience.advice));
  return true;
}

/// Ends the rank if `progress` stands still for too long. It makes no call of MPI, so it can time
/// those calls, in which no rank can ask another how it is. Its watch is that of a rank alone.
Ticker watch_mpi(
    const Patience& patience, std::string_view whom,
    std::function<uint64_t()> progress = [] { return 0; }) {
  return {patience, [&patience, whom, progress = std::move(progress),
                     watch = StallWatch(0, 1, patience.seconds)]() mutable {
            const std::optional<StallWatch::Stall> stall = watch.tick(progress(), true);
            const std::string waiter = rank_name(launched_copies().own, host_name());
            if (stall && report_stall(patience, *stall, waiter, whom)) std::_Exit(kTryAgainStatus);
          }};
}

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// No call of MPI blocks, so that a rank can sleep while it waits, and a second thread can exchange
/// signs of life with the others. The two threads take turns in MPI. A library may still keep one
/// of them on a broken link, which silences both, so a third thread sees to it that the second
/// ticks.
class MpiJob final : public Communicator {
 public:
  MpiJob(Membership membership, Patience patience)
      : Communicator(std::move(membership)),
        patience_(std::move(patience)),
        watch_(rank(), size(), patience_.seconds),
        sent_signs_(size()),
        due_signs_(size()),
        sign_receives_(size()) {
    for (uint32_t peer = 0; peer < size(); ++peer) await_sign(peer);
    ticker_.emplace(patience_, [this] { exchange_signs(); });
    last_resort_ =
        watch_mpi(patience_, "a call of the MPI library", [this] { return ticks_.load(); });
  }

  void finish() override {
    any(false);  // The watch goes on until all ranks are here.
    ticker_.reset();
    last_resort_ = watch_mpi(patience_, "the other ranks to end");
    receive_last_signs();
    MPI_Finalize();
    last_resort_.reset();
  }
  [[noreturn]] void abort(int status) override {
    const std::lock_guard lock(turn_);
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);
  }
  Traffic traffic() const override { return traffic_; }

  void sum(std::span<uint64_t> numbers) override { reduce(numbers, MPI_SUM); }
  void max(std::span<uint64_t> numbers) override { reduce(numbers, MPI_MAX); }
  void broadcast(void* data, size_t bytes, uint32_t source) override {
    traffic_.bytes_received += source == rank() ? 0 : bytes;
    collective([&](MPI_Request* request) {
      MPI_Ibcast(data, static_cast<int>(bytes), MPI_BYTE, static_cast<int>(source), MPI_COMM_WORLD,
                 request);
    });
  }

  /// Each rank sends each other a header, with its sums and its counts, and at once the cargo too.
  void exchange(std::initializer_list<Cargo> cargoes, std::span<uint64_t> sums,
                const std::function<void()>& meanwhile) override {
    const size_t width = cargoes.size() + sums.size();
    std::vector<uint64_t> sent(size() * width);
    std::vector<uint64_t> came(size() * width);
    Requests sends;
    Requests receives;
    // Each starts with the rank after it, so that they do not all send to one at a time.
    for (uint32_t step = 1; step <= size(); ++step) {
      const uint32_t peer = (rank() + step) % size();
      uint64_t* header = &sent[peer * width];
      uint64_t* next = header;
      for (const Cargo& cargo : cargoes) *next++ = cargo.part_for(peer).size();
      std::ranges::copy(sums, next);
      if (peer == rank()) {
        std::copy_n(header, width, &came[peer * width]);
        continue;
      }
      post(MPI_Irecv, std::as_writable_bytes(std::span(came).subspan(peer * width, width)), peer,
           kHeaderTag, receives);
      post(MPI_Isend, std::as_bytes(std::span(header, width)), peer, kHeaderTag, sends);
      for (const Cargo& cargo : cargoes)
        post(MPI_Isend, cargo.part_for(peer), peer, kCargoTag, sends);
    }
    if (meanwhile) meanwhile();
    wait(receives);

    size_t column = 0;
    for (const Cargo& cargo : cargoes) {
      std::vector<size_t> bytes(size());
      for (uint32_t peer = 0; peer < size(); ++peer) bytes[peer] = came[peer * width + column];
      std::byte* room = cargo.make_room(bytes);
      for (uint32_t peer = 0; peer < size(); room += bytes[peer++]) {
        if (peer == rank()) {
          std::ranges::copy(cargo.part_for(peer), room);
        } else {
          post(MPI_Irecv, std::span(room, bytes[peer]), peer, kCargoTag, sends);
          traffic_.bytes_received += bytes[peer];
        }
      }
      ++column;
    }
    for (uint64_t& sum : sums) {
      sum = 0;
      for (uint32_t peer = 0; peer < size(); ++peer) sum += came[peer * width + column];
      ++column;
    }
    wait(sends);
    ++traffic_.collectives;
  }

 private:
  using Requests = std::vector<MPI_Request>;

  /// The last sign that was sent to a rank, and how many have been.
  struct SentSign {
    StallWatch::Sign sign;
    MPI_Request request = MPI_REQUEST_NULL;
    uint64_t count = 0;
  };

  void reduce(std::span<uint64_t> numbers, MPI_Op operation) {
    collective([&](MPI_Request* request) {
      MPI_Iallreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_UINT64_T,
                     operation, MPI_COMM_WORLD, request);
    });
  }
  template <class Start>
  void collective(Start start) {
    Requests requests(1);
    {
      const std::lock_guard lock(turn_);
      start(requests.data());
    }
    wait(requests);
    ++traffic_.collectives;
  }

  /// Starts to send or to receive, in pieces that are small enough for MPI over TCP to send without
  /// asking first, which would cost two more trips.
  template <class Transfer, class Byte>
  void post(Transfer transfer, std::span<Byte> bytes, uint32_t peer, Tag tag, Requests& requests) {
    constexpr size_t kPieceBytes = 60'000;
    const std::lock_guard lock(turn_);
    for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
      transfer(&bytes[at], static_cast<int>(std::min(kPieceBytes, bytes.size() - at)), MPI_BYTE,
               static_cast<int>(peer), tag, MPI_COMM_WORLD, &requests.emplace_back());
    }
  }

  /// Most waits are too short to give up the core for, and the others of a round too short to sleep
  /// in. After that, naps make a wait a sixteenth longer at most.
  void wait(Requests& requests) {
    constexpr double kSecondsOnCore = 0.0002;
    constexpr double kSecondsAwake = 0.003;
    constexpr double kLongestNap = 0.002;
    const Stopwatch waited;
    traffic_.waiting_seconds -= seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (int is_done = 0;;) {
      {
        const std::lock_guard lock(turn_);
        MPI_Testall(static_cast<int>(requests.size()), requests.data(), &is_done,
                    MPI_STATUSES_IGNORE);
        is_in_collective_ = is_done == 0;
        progress_ += is_done;
      }
      if (is_done != 0) break;
      const double seconds = waited.seconds();
      if (seconds < kSecondsOnCore) continue;
      if (seconds < kSecondsAwake) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(
            std::chrono::duration<double>(std::min(seconds / 16, kLongestNap)));
        traffic_.waiting_seconds += waited.seconds() - seconds;
      }
    }
    traffic_.waiting_seconds += seconds_on(CLOCK_THREAD_CPUTIME_ID);
  }

  /// On the ticker's thread.
  void exchange_signs() {
    std::unique_lock lock(turn_);
    const double of_other_threads =
        seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
    if (work_.tick(of_other_threads) && !is_in_collective_) ++progress_;
    std::vector<bool> asks(size());
    // Each test lets MPI move only a little, so a sign may show only after several.
    constexpr int kTests = 16;
    for (int test = 0; test < kTests; ++test) {
      for (const auto& [peer, sign] : receive_signs()) {
        watch_.hear(peer, sign);
        asks[peer] = sign.is_waiting != 0;
      }
    }
    const std::optional<StallWatch::Stall> stall = watch_.tick(progress_, is_in_collective_);
    for (uint32_t peer = 0; peer < size(); ++peer) {
      if (peer != rank() && (asks[peer] || watch_.sign().is_waiting != 0)) send_sign(peer);
    }
    lock.unlock();
    ++ticks_;
    if (stall && report_stall(patience_, *stall, name_of(rank()), describe(stall->ranks))) {
      abort(kTryAgainStatus);
    }
  }

  void send_sign(uint32_t peer) {
    SentSign& last = sent_signs_[peer];
    int has_left = 0;
    MPI_Test(&last.request, &has_left, MPI_STATUS_IGNORE);
    if (has_left == 0) return;
    last.sign = watch_.sign();
    ++last.count;
    MPI_Isend(&last.sign, sizeof last.sign, MPI_BYTE, static_cast<int>(peer), kSignTag,
              MPI_COMM_WORLD, &last.request);
  }
  /// Each rank has a receive of its own, so that a sign on a broken link holds up no other.
  void await_sign(uint32_t peer) {
    MPI_Irecv(&due_signs_[peer], sizeof(StallWatch::Sign), MPI_BYTE, static_cast<int>(peer),
              kSignTag, MPI_COMM_WORLD, &sign_receives_[peer]);
  }
  std::vector<std::pair<uint32_t, StallWatch::Sign>> receive_signs() {
    std::vector<int> peers(size());
    int count = 0;
    MPI_Testsome(static_cast<int>(size()), sign_receives_.data(), &count, peers.data(),
                 MPI_STATUSES_IGNORE);
    std::vector<std::pair<uint32_t, StallWatch::Sign>> signs;
    for (const int peer : std::span(peers).first(count)) {
      signs.emplace_back(peer, due_signs_[peer]);
      await_sign(peer);
    }
    signs_received_ += count;
    return signs;
  }
  /// MPI must not end with messages on their way.
  void receive_last_signs() {
    std::vector<uint64_t> counts;
    Requests sends;
    for (const SentSign& sent : sent_signs_) {
      counts.push_back(sent.count);
      sends.push_back(sent.request);
    }
    sum(counts);
    while (signs_received_ < counts[rank()]) {
      if (receive_signs().empty()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    for (MPI_Request& receive : sign_receives_) MPI_Cancel(&receive);
    wait(sign_receives_);
    wait(sends);
  }

  std::string describe(std::span<const uint32_t> stalled) const {
    constexpr size_t kMostNames = 8;
    if (stalled.empty()) return "messages that the network does not bring, though all ranks answer";
    if (stalled.front() == rank()) return "a file or a pipe";
    std::vector<std::string> names;
    for (const uint32_t peer : stalled.first(std::min(stalled.size(), kMostNames))) {
      names.push_back(name_of(peer));
    }
    if (stalled.size() > kMostNames)
      names.push_back(count_of(stalled.size() - kMostNames, "more rank"));
    return fmt::to_string(fmt::join(names, ", "));
  }

  Patience patience_;
  Traffic traffic_;

  std::mutex turn_;  // For MPI and these two.
  uint64_t progress_ = 0;
  bool is_in_collective_ = false;

  // These are the ticker's.
  StallWatch watch_;
  WorkMeter work_;
  std::vector<SentSign> sent_signs_;
  std::vector<StallWatch::Sign> due_signs_;
  Requests sign_receives_;
  uint64_t signs_received_ = 0;
  std::atomic<uint64_t> ticks_ = 0;
  std::optional<Ticker> last_resort_;  // It times the ticker, and then the end of the job.
  std::optional<Ticker> ticker_;
};

}  // namespace

std::unique_ptr<Communicator> start_mpi(const Patience& patience) {
  const Ticker watch = watch_mpi(patience, "the other ranks to start");
  return std::make_unique<MpiJob>(join_world(), patience);
}

}  // namespace arcmix
