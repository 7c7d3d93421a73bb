#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "arcmix/training_options.h"
#include "arcmix/treebank.h"

namespace arcmix {

struct Training {
  /// The words that would follow `arcmix train`, as in {"--train", "a.conllu", "--model", "m"}.
  /// They go on top of `settings`.
  std::vector<std::string> options{};
  /// In place of `--train` and `--dev`. Messages call them <train> and <dev>, and count the lines
  /// that they would have in a file.
  std::optional<std::vector<Sentence>> train{};
  std::optional<std::vector<Sentence>> dev{};

  // Any of these may be empty. They are called on the thread that called `train`. What one throws
  // ends the run, leaves every file whole, and comes out of `train`.

  std::function<void(const std::string& line)> on_progress{};
  std::function<void(const std::string& line)> on_warning{};
  /// Gets the line of JSON that `--log` would, less the model's name.
  std::function<void(const std::string& json)> on_epoch{};
  /// Is called some twenty times a second, as a chance to throw.
  std::function<void()> poll{};

  /// The options as typed fields.
  TrainingOptions settings{};
};

/// Trains in this process, without MPI, and writes the same model as the command. Returns the path
/// of that file, which is empty after `--dry-run`.
ARCMIX_API std::string train(const Training& training);

}  // namespace arcmix
