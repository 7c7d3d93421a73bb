#pragma once

#include "cli/command.h"
#include "cli/parse_progress.h"

namespace arcmix {

/// The options of `parse`, `tag` and `tokenise`, but for where the output goes.
struct ParseRequest {
  ParseRequest(const Command& command, const Arguments& arguments);

  /// Throws if the model cannot do the task.
  std::unique_ptr<const Pipeline> load_pipeline(const File& file) const;
  Sought sought(const Pipeline& pipeline) const;
  ReadOptions read_options(const Pipeline& pipeline, ParseProgress& progress) const;

  std::string model;
  std::vector<std::string> paths;
  Task task;
  GivenFormat given;
  bool skip_invalid;
  bool offsets;
  bool force;
  std::optional<uint64_t> threads;
};

/// Says how many sentences `--skip-invalid` passed through, if any.
void report_skipped(uint64_t sentences);

/// `--output-dir`. It joins the MPI job, if there is one.
ExitStatus parse_collection(const ParseRequest& request, const std::string& folder);

}  // namespace arcmix
