#include "cluster/stall_watch.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace arcmix {
namespace {

constexpr uint64_t kTicksForAnotherToEndIt = 10;

}  // namespace

bool WorkMeter::tick(double processor_seconds) {
  constexpr double kSecondsOfWatching = 0.0005;  // Over ten times what was measured.
  constexpr double kSecondsOfWork = 0.02;
  const double used = processor_seconds - std::exchange(seen_, processor_seconds);
  unexplained_ = std::max(unexplained_ + used - kSecondsOfWatching, 0.0);
  if (unexplained_ < kSecondsOfWork) return false;
  unexplained_ = 0;
  return true;
}

StallWatch::StallWatch(uint32_t rank, uint32_t ranks, double timeout_seconds)
    : rank_(rank),
      tick_seconds_(tick_seconds(timeout_seconds)),
      ticks_to_warn_(std::llround(std::min(timeout_seconds / 2, 60.0) / tick_seconds_)),
      ticks_to_end_(std::llround(timeout_seconds / tick_seconds_)),
      peers_(ranks) {}

double StallWatch::tick_seconds(double timeout_seconds) {
  return std::min(timeout_seconds / 20, 1.0);
}

void StallWatch::hear(uint32_t rank, Sign sign) {
  Peer& peer = peers_[rank];
  if (peer.sign && peer.sign->progress != sign.progress) peer.moved_at = waited_;
  peer.heard_at = waited_;
  peer.sign = sign;
  if (sign.is_waiting != 0) idle_ = 0;
}

std::optional<StallWatch::Stall> StallWatch::tick(uint64_t progress, bool is_in_collective) {
  idle_ = is_in_collective || progress != own_.progress ? 0 : idle_ + 1;
  if (!is_in_collective || progress != own_.progress) {
    own_ = {progress};
    std::ranges::fill(peers_, Peer());
    waited_ = 0;
    has_warned_ = false;
    return judge_own_idleness();
  }
  ++waited_;
  // Ranks are named early, so that by the time of a warning all know who else would give it.
  const std::vector<uint32_t> stalled = ranks_stalled_for(ticks_to_warn_ / 2);
  own_ = {progress, 1, stalled.empty() ? kNobody : stalled.front()};

  uint64_t since = std::ranges::max(peers_, {}, &Peer::moved_at).moved_at;
  for (const uint32_t rank : stalled) since = std::min(since, peers_[rank].alive_at());
  const uint64_t ticks = waited_ - since;
  if (leaves_it_to_another() && ticks < ticks_to_end_ + kTicksForAnotherToEndIt)
    return std::nullopt;
  const bool is_fatal = ticks >= ticks_to_end_;
  const bool is_known = std::exchange(has_warned_, ticks >= ticks_to_warn_);
  if (!is_fatal && (is_known || !has_warned_)) return std::nullopt;
  return Stall{stalled, static_cast<double>(ticks) * tick_seconds_, is_fatal};
}

/// All ranks may be idle alike, so the first speaks for them.
std::optional<StallWatch::Stall> StallWatch::judge_own_idleness() const {
  const bool is_fatal = idle_ >= ticks_to_end_ + (rank_ == 0 ? 0 : kTicksForAnotherToEndIt);
  const bool warns = rank_ == 0 && idle_ == ticks_to_warn_;
  if (peers_.size() == 1 || !(is_fatal || warns)) return std::nullopt;
  return Stall{{rank_}, static_cast<double>(idle_) * tick_seconds_, is_fatal};
}

std::vector<uint32_t> StallWatch::ranks_stalled_for(uint64_t ticks) const {
  std::vector<uint32_t> stalled;
  for (uint32_t rank = 0; rank < peers_.size(); ++rank) {
    if (rank != rank_ && waited_ - peers_[rank].alive_at() >= ticks) stalled.push_back(rank);
  }
  return stalled;
}

bool StallWatch::leaves_it_to_another() const {
  for (uint32_t rank = 0; rank < peers_.size(); ++rank) {
    const auto& [sign, heard_at, moved_at] = peers_[rank];
    if (!sign || sign->is_waiting == 0 || waited_ - heard_at >= ticks_to_warn_ / 2) continue;
    if (sign->blames == own_.blames ? rank < rank_ : own_.blames == kNobody) return true;
  }
  return false;
}

}  // namespace arcmix
