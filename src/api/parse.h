#pragma once

#include <optional>
#include <string>

#include "api/tools.h"
#include "base/stopwatch.h"
#include "cluster/communicator.h"
#include "model/annotator.h"

namespace arcmix {

/// What `parse` and `tag` say while they work. It only appends whole lines to standard error, and a
/// short run shows no progress. The reading side warns, and the writing side advances.
class ParseProgress {
 public:
  /// `total_bytes` of input, if that is known. `prefix` starts each line of progress; with none, it
  /// shows only warnings.
  ParseProgress(std::optional<uint64_t> total_bytes, std::optional<std::string> prefix)
      : total_bytes_(total_bytes), prefix_(std::move(prefix)) {}

  void advance(Documents::Amount amount);
  /// After a hundred, it only counts them.
  void warn(const std::string& warning);
  Warn warner() {
    return [this](const std::string& warning) { warn(warning); };
  }
  /// Warns of a sentence that is passed through unparsed, or of a row that is left out.
  void skip(const std::string& fault, bool is_row);
  /// Says how many warnings it held back.
  void finish() const;

  uint64_t words() const { return done_.words; }
  uint64_t skipped() const { return skipped_; }

 private:
  std::optional<uint64_t> total_bytes_;
  std::optional<std::string> prefix_;
  Documents::Amount done_;
  uint64_t words_at_last_line_ = 0;
  uint64_t warnings_ = 0;
  uint64_t skipped_ = 0;
  Stopwatch since_start_;
  Stopwatch since_line_;
};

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
