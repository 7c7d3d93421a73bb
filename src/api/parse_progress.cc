#include "api/parse_progress.h"

#include "api/tools.h"
#include "learn/observer.h"

namespace arcmix {
namespace {

constexpr uint64_t kMostWarnings = 100;

/// A pipe that brings a sentence now and then is a conversation, not a long job.
constexpr uint64_t kFewestWordsPerLine = 10'000;

}  // namespace

void ParseProgress::advance(Documents::Amount amount) {
  done_.words += amount.words;
  done_.bytes += amount.bytes;
  const double seconds = since_start_.seconds();
  if (!prefix_ || done_.words < words_at_last_line_ + kFewestWordsPerLine ||
      since_line_.seconds() < std::clamp(seconds / 4, 2.0, 60.0)) {
    return;
  }
  std::string line = fmt::format("{}{} words, {:.0f} words/s", *prefix_, done_.words,
                                 static_cast<double>(done_.words) / seconds);
  if (total_bytes_ && done_.bytes > 0) {
    const auto total = static_cast<double>(std::max(*total_bytes_, done_.bytes));
    const double share = static_cast<double>(done_.bytes) / total;
    line += fmt::format(", {:.0f}% done, {} left", 100 * share,
                        format_duration(seconds / share - seconds));
  }
  tell(line);
  words_at_last_line_ = done_.words;
  since_line_.restart();
}

void ParseProgress::warn(const std::string& warning) {
  if (++warnings_ <= kMostWarnings) print_warning(warning);
}

void ParseProgress::skip(const std::string& fault, bool is_row) {
  ++skipped_;
  warn(fault + (is_row ? " (row left out)" : " (sentence left as it is)"));
}

void ParseProgress::finish() const {
  if (warnings_ <= kMostWarnings) return;
  print_warning(count_of(warnings_ - kMostWarnings, "more warning") + " not shown");
}

}  // namespace arcmix
