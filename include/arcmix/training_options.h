#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include "arcmix/format.h"

namespace arcmix {

enum class Preset : std::uint8_t { kFast, kStandard, kAccurate };
enum class Learner : std::uint8_t { kPassiveAggressive, kAveraged, kPerceptron };

/// What the sum of the shards' changes to a weight is divided by: the shards that changed it, or
/// all of them.
enum class Mixing : std::uint8_t { kPerFeature, kUniform };

/// For `mix_every`.
constexpr std::uint64_t kMixEveryEpoch = UINT64_MAX;

/// Each is the option of `arcmix train` with the same name, and `arcmix train --help` says what it
/// does. An empty path means none, and an empty optional leaves the choice to arcmix.
struct TrainingOptions {
  std::vector<std::string> train{};
  std::vector<std::string> also{};
  std::vector<std::string> dev{};
  std::optional<Format> format{};
  std::string columns{};
  bool skip_invalid = false;
  bool partial = false;
  std::uint32_t max_length = 250;

  std::string model{};
  std::optional<Preset> preset{};
  std::string features{};
  bool raw_text = false;
  std::string exceptions{};
  bool lemmas = false;
  bool tagger = false;
  bool tagger_only = false;
  std::string vectors{};
  bool projective = false;
  std::string init_model{};
  bool full_model = false;

  std::optional<std::uint32_t> epochs{};
  std::uint64_t seed = 1;
  Learner learner = Learner::kPassiveAggressive;
  std::optional<std::uint32_t> shards{};
  std::optional<std::uint64_t> mix_every{};
  Mixing mixing = Mixing::kPerFeature;

  std::optional<unsigned> threads{};
  std::optional<std::uint64_t> memory{};  ///< In bytes.
  std::optional<std::uint64_t> max_weights{};
  bool dry_run = false;
  std::string checkpoint{};
  std::optional<std::uint32_t> checkpoint_every{};  ///< In seconds.
  bool resume = false;
  std::optional<std::uint32_t> save_every{};
  std::string log{};
  bool force = false;
  std::optional<std::uint32_t> lstm{};  ///< Its width; 0 for none.
  bool also_spacing = false;
};

}  // namespace arcmix
