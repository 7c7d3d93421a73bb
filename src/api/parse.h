#pragma once

#include "api/parse_progress.h"
#include "api/tools.h"
#include "cluster/communicator.h"

namespace arcmix {

/// The options of `parse`, `tag` and `tokenise`, but for where the output goes.
struct ParseRequest {
  /// Throws if the model cannot do the task.
  std::unique_ptr<const Pipeline> load_pipeline(const File& file) const;
  Sought sought(const Pipeline& pipeline) const;
  SourceReader::Options read_options(const Pipeline& pipeline, ParseProgress& progress) const;

  std::string model;
  std::vector<std::string> paths;
  Task task;
  GivenFormat given{};
  Target target = Target::kTable;
  std::string exceptions{};
  bool skip_invalid = false;
  bool offsets = false;
  bool force = false;
  std::optional<uint64_t> threads{};
};

/// Into one output.
void parse_files(const ParseRequest& request, const std::string& output);

/// A collective. Writes an output for each file into `folder`. False if any failed or was kept.
bool parse_collection(const ParseRequest& request, const std::string& folder, Communicator& ranks);

/// Writes the CoNLL-U for an input. An Error fails just that file.
using AnnotateFile = std::function<void(const std::string& input, const TextSink& write)>;

/// The same for another parser, such as a teacher, whose copies are no MPI job. `settings` stands
/// for all that decides an output, apart from its input.
bool annotate_collection(const ParseRequest& request, Sought sought, const std::string& folder,
                         const std::string& settings, const AnnotateFile& annotate);

/// Says how many sentences or rows `skip_invalid` passed over, if any.
void report_skipped(uint64_t count, const ParseRequest& request);

}  // namespace arcmix
