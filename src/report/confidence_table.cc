#include "report/confidence_table.h"

#include <fmt/format.h>

namespace arcmix {

void ConfidenceTable::add(const Exhibit& exhibit) {
  has_gold_ = !exhibit.gold.empty();
  for (size_t i = 0; i < exhibit.probabilities.size(); ++i) {
    const Probability thousandths = exhibit.probabilities[i].head;
    const bool is_guessed = thousandths != kNoProbability && thousandths != kCertain;
    if (!is_guessed || (has_gold_ && exhibit.gold[i].head == kNoHead)) continue;
    Band& band = bands_[std::min(thousandths * bands_.size() / kCertain, bands_.size() - 1)];
    ++words_;
    ++band.words;
    band.probabilities += thousandths;
    band.right += has_gold_ && exhibit.gold[i].head == exhibit.system[i].head ? 1 : 0;
  }
}

std::string ConfidenceTable::html() const {
  if (empty()) return {};
  std::string rows;
  uint64_t probabilities = 0;
  uint64_t error = 0;
  for (size_t i = 0; i < bands_.size(); ++i) {
    const Band& band = bands_[i];
    if (band.words == 0) continue;
    probabilities += band.probabilities;
    error += std::max(band.probabilities, band.right * kCertain) -
             std::min(band.probabilities, band.right * kCertain);
    rows += fmt::format(
        "<tr><td>{}-{}</td><td>{}</td><td>{:.1f}</td>{}</tr>", 10 * i, 10 * i + 10, band.words,
        percent_of(band.probabilities, band.words * kCertain),
        has_gold_ ? fmt::format("<td>{:.1f}</td>", percent_of(band.right, band.words)) : "");
  }
  return fmt::format(
      R"(<h2>Confidence</h2><p class="note">The system expects {:.1f}% of {} heads to be right.{}</p>)"
      "<table><tr><th>HeadProb, %</th><th>words</th><th>expected</th>{}</tr>{}</table>\n",
      percent_of(probabilities, words_ * kCertain), words_,
      has_gold_ ? fmt::format(" Its calibration error is {:.1f} points.",
                              percent_of(error, words_ * kCertain))
                : "",
      has_gold_ ? "<th>right</th>" : "", rows);
}

}  // namespace arcmix
