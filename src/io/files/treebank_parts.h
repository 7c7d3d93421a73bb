// The train, dev and test parts of a treebank, as the names of its files tell them.
#pragma once

#include <optional>
#include <string_view>

#include "io/files/input_files.h"

namespace arcmix {

enum class TreebankPart : uint8_t { kTrain, kDev, kTest };

/// By the first step of `path` that names one: `en_ewt-ud-train-a.conllu`, or `dev/news.conllu`.
std::optional<TreebankPart> part_named_by(std::string_view path);

struct ChosenPart {
  std::vector<std::string> paths;
  /// For the train part, the dev files that lie beside it.
  std::vector<std::string> dev;
  /// All else in the folders that were taken apart.
  std::vector<std::string> passed_over;
};

/// Puts the files of the `wanted` part in place of each folder that has several parts, or for
/// training any other part. Other paths stay as they are. Throws if such a folder lacks that part,
/// or has a file of no part, which could hold any of them.
ChosenPart choose_part(const std::vector<std::string>& paths, TreebankPart wanted);

}  // namespace arcmix
