#pragma once

#include <optional>
#include <string>

#include "base/stopwatch.h"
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

}  // namespace arcmix
