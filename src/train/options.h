#pragma once

#include <optional>
#include <string>
#include <vector>

#include "corpus/format.h"
#include "features/presets.h"

namespace arcmix {

enum class Learner : uint8_t { kPassiveAggressive, kAveraged, kPerceptron };
constexpr std::array<std::string_view, 3> kLearnerNames{"passive-aggressive", "averaged",
                                                        "perceptron"};

/// What the sum of the shards' changes to a weight is divided by: the shards that changed it, or
/// all of them.
enum class Mixing : uint8_t { kPerFeature, kUniform };
constexpr std::array<std::string_view, 2> kMixingNames{"per-feature", "uniform"};

constexpr uint64_t kMixEveryEpoch = UINT64_MAX;
constexpr uint32_t kDefaultMaxLength = 250;
constexpr uint32_t kDefaultShards = 64;
constexpr uint32_t kDefaultCheckpointSeconds = 300;

/// With 32-bit keys, more weights than this would collide too often to be of use.
constexpr uint64_t kMostWeights = uint64_t{1} << 28;
constexpr uint64_t kFewestWeights = 100;

/// The options of `arcmix train`, where their meanings are. An empty path means none.
struct TrainOptions {
  std::vector<std::string> train;
  std::vector<std::string> dev;
  std::optional<Format> format;
  bool skip_invalid = false;
  uint32_t max_length = kDefaultMaxLength;

  std::string model;
  Preset preset = Preset::kStandard;
  bool preset_is_given = false;
  std::string features;
  bool projective = false;
  bool tagger = false;
  bool tagger_only = false;
  std::string init_model;
  bool full_model = false;

  std::optional<uint32_t> epochs;
  uint64_t seed = 1;
  Learner learner = Learner::kPassiveAggressive;
  uint32_t shards = kDefaultShards;
  std::optional<uint64_t> mix_every;
  Mixing mixing = Mixing::kPerFeature;

  std::optional<uint64_t> memory;
  std::optional<uint64_t> max_weights;
  bool dry_run = false;

  std::string checkpoint;
  uint32_t checkpoint_seconds = kDefaultCheckpointSeconds;
  bool resume = false;
  uint32_t save_every = 0;
  std::string log;
  std::string config;
};

}  // namespace arcmix
