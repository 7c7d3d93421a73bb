#pragma once

#include <array>
#include <string_view>

#include "arcmix/training_options.h"
#include "weights/key.h"

namespace arcmix {

constexpr std::array<std::string_view, 2> kMixingNames{"per-feature", "uniform"};

/// With 32-bit keys, more weights than this would collide too often to be of use.
constexpr uint64_t kMostWeights = uint64_t{1} << 28;
constexpr uint64_t kFewestWeights = 100;

/// These shape the result, so they never depend on ranks, threads or a limit that was only
/// detected.
struct MixingSettings {
  Mixing rule;
  uint64_t max_weights;
  /// The weights that one shard may change in a round.
  uint64_t shard_quota;
  /// The number of changes, on all ranks together, that one pass of mixing aims at.
  uint64_t pass_size;
  /// A key's owner holds its mixed changes back until they add up to this, which is at most
  /// `OwnedWeight::kPendingLimit`. Most never do, and so cost the other ranks nothing.
  Weight threshold = 1;
};

/// Room for a share of the keys that should have `expected`, but by chance may have more.
constexpr size_t with_room_for_noise(size_t expected) {
  constexpr size_t kLeastRoom = 1024;
  return expected + expected / 8 + kLeastRoom;
}

}  // namespace arcmix
