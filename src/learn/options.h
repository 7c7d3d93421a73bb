#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/tables/format.h"
#include "features/presets.h"
#include "mixing/learner.h"
#include "mixing/settings.h"

namespace arcmix {

constexpr uint64_t kMixEveryEpoch = UINT64_MAX;
constexpr uint32_t kDefaultMaxLength = 250;
constexpr uint32_t kDefaultShards = 64;
constexpr uint32_t kDefaultCheckpointSeconds = 300;

/// The options of `arcmix train`, where their meanings are. An empty path means none.
struct TrainOptions {
  /// The model parses a longer sentence in pieces.
  uint32_t piece_length() const { return std::max(max_length, kDefaultMaxLength); }

  std::vector<std::string> train;
  std::vector<std::string> dev;
  GivenFormat format;
  bool skip_invalid = false;
  bool partial = false;
  uint32_t max_length = kDefaultMaxLength;

  std::string model;
  Preset preset = Preset::kStandard;
  bool preset_is_given = false;
  std::string features;
  bool projective = false;
  bool tagger = false;
  bool tagger_only = false;
  bool lemmas = false;
  bool raw_text = false;
  std::string vectors;
  std::string init_model;
  bool full_model = false;

  std::optional<uint32_t> epochs;
  uint64_t seed = 1;
  Learner learner = Learner::kPassiveAggressive;
  uint32_t shards = kDefaultShards;
  std::optional<uint64_t> mix_every;
  Mixing mixing = Mixing::kPerFeature;

  std::optional<unsigned> threads;
  std::optional<uint64_t> memory;
  std::optional<uint64_t> max_weights;
  bool dry_run = false;

  std::string checkpoint;
  uint32_t checkpoint_seconds = kDefaultCheckpointSeconds;
  bool resume = false;
  bool force = false;
  uint32_t save_every = 0;
  std::string log;
  std::string config;

  /// The run is a call from another program, whose own memory does not count against the ceiling.
  bool is_embedded = false;
};

}  // namespace arcmix
