#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/stall_watch.h"
#include "features/presets.h"
#include "io/tables/reader.h"
#include "mixing/learner.h"
#include "mixing/settings.h"

namespace arcmix {

constexpr uint32_t kDefaultMaxLength = 250;
constexpr uint32_t kDefaultCheckpointSeconds = 300;

/// The user's options, and what a program that embeds arcmix has in memory in place of files.
struct TrainOptions : TrainingOptions {
  /// The model parses a longer sentence in pieces.
  uint32_t piece_length() const { return std::max(max_length, kDefaultMaxLength); }
  Preset chosen_preset() const { return preset.value_or(Preset::kStandard); }
  GivenFormat given_format() const { return {format, columns}; }

  uint32_t timeout = kDefaultTimeoutSeconds;  // Only the command runs as an MPI job.
  std::string card{};                         // A file.
  std::string config{};                       // The file that some of the options came from.

  /// The run is a call from another program, whose own memory does not count against the ceiling.
  bool is_embedded = false;
  /// Each of these stands in for the option whose name it starts with, which must be empty.
  std::shared_ptr<const SentenceList> train_sentences{};
  std::shared_ptr<const SentenceList> also_sentences{};
  std::shared_ptr<const SentenceList> dev_sentences{};
  const File* init_model_file = nullptr;
  const File* model_file = nullptr;
};

}  // namespace arcmix
