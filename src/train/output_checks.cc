#include "train/output_checks.h"

#include <filesystem>

#include "base/atomic_file.h"

namespace arcmix {
namespace {

namespace fs = std::filesystem;

/// A resumed run would take it for data.
void require_outside_data(const std::string& checkpoint, const std::vector<std::string>& paths) {
  std::error_code unknown;
  const fs::path place = fs::weakly_canonical(fs::absolute(checkpoint), unknown);
  for (const std::string& path : paths) {
    if (!fs::is_directory(path, unknown)) continue;
    const fs::path below = place.lexically_relative(fs::canonical(path, unknown));
    // `..` is outside the folder, and hidden names inside it are passed over.
    if (std::ranges::none_of(below, [](const fs::path& part) { return part.native()[0] == '.'; })) {
      fail<UsageError>("{}: the checkpoint is inside the data folder {}; put it elsewhere",
                       checkpoint, path);
    }
  }
}

void check_checkpoint_path(const TrainOptions& options, Progress& progress) {
  require_outside_data(options.checkpoint, options.train);
  require_outside_data(options.checkpoint, options.dev);
  std::error_code absent;
  const uintmax_t bytes = fs::file_size(options.checkpoint, absent);
  if (options.resume || absent || bytes == 0) return;
  if (!is_kind(File::open(options.checkpoint), FileKind::kCheckpoint)) {
    fail<UsageError>("{}: this file is not a checkpoint, and --checkpoint would destroy it",
                     options.checkpoint);
  }
  progress.warn(options.checkpoint + " will be replaced; --resume would carry on from it");
}

}  // namespace

void check_outputs(const TrainOptions& options, Progress& progress) {
  std::vector<std::string> used = list_files(options.train);
  for (std::string& path : list_files(options.dev)) used.push_back(std::move(path));
  used.insert(used.end(), {options.features, options.config});
  require_distinct(options.model, used);  // It may replace the model that it started from.
  used.insert(used.end(), {options.model, options.init_model});
  for (const std::string& output : {options.checkpoint, options.log}) {
    require_distinct(output, used);
    used.push_back(output);
  }
  for (const std::string& output : {options.model, options.checkpoint}) {
    if (output.empty() || options.dry_run) continue;
    const AtomicFile trial(output);
    trial.require_seekable();
  }
  if (!options.checkpoint.empty()) check_checkpoint_path(options, progress);
}

}  // namespace arcmix
