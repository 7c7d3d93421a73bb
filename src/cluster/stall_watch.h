#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace arcmix {

constexpr uint32_t kDefaultTimeoutSeconds = 600;

/// Tells a rank that works from one that is blocked, by the processor time that it uses. Threads
/// that only keep watch use a little too, so a little is forgotten at each tick of a StallWatch.
class WorkMeter {
 public:
  /// Takes all the processor time so far, and says whether that shows new work.
  bool tick(double processor_seconds);

 private:
  double seen_ = 0;
  double unexplained_ = 0;
};

/// Decides, for a rank that waits in a collective, whether the job has stalled and on whom.
///
/// Time goes in ticks. At each, a waiting rank sends its `Sign` to all others, and they answer with
/// theirs from a thread of their own. A rank holds the job up if it does not answer, or if it is
/// neither waiting nor working. If none waits for such a rank, as when all are blocked on a file,
/// it names itself. Ticks stop while a process is suspended, so that time never counts.
class StallWatch {
 public:
  static constexpr uint32_t kNobody = UINT32_MAX;

  struct Sign {
    uint64_t progress = 0;      // It changes whenever the rank works, or finishes a collective.
    uint32_t is_waiting = 0;    // Since its last tick, at least.
    uint32_t blames = kNobody;  // The first rank that it has had no sign of life from of late.
  };
  struct Stall {
    /// Empty if all ranks answer and yet all wait, as when a network drops large packets.
    std::vector<uint32_t> ranks;
    double seconds;
    bool is_fatal;
  };

  StallWatch(uint32_t rank, uint32_t ranks, double timeout_seconds);
  static double tick_seconds(double timeout_seconds);

  void hear(uint32_t rank, Sign sign);
  /// Takes this rank's state. It gives a stall once as a warning, and again when it is fatal. Of
  /// the ranks that wait for the same one, just the first does so, unless it fails to end the job.
  std::optional<Stall> tick(uint64_t progress, bool is_in_collective);
  Sign sign() const { return own_; }

 private:
  /// Its times are in ticks since this rank began to wait.
  struct Peer {
    uint64_t alive_at() const { return sign && sign->is_waiting != 0 ? heard_at : moved_at; }

    std::optional<Sign> sign;
    uint64_t heard_at = 0;
    uint64_t moved_at = 0;
  };

  std::vector<uint32_t> ranks_stalled_for(uint64_t ticks) const;
  bool leaves_it_to_another() const;
  std::optional<Stall> judge_own_idleness() const;

  uint32_t rank_;
  double tick_seconds_;
  uint64_t ticks_to_warn_;
  uint64_t ticks_to_end_;
  std::vector<Peer> peers_;
  Sign own_;
  uint64_t waited_ = 0;
  uint64_t idle_ = 0;  // Ticks outside a collective, without progress and with nobody waiting.
  bool has_warned_ = false;
};

}  // namespace arcmix
