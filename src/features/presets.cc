#include "features/presets.h"

#include "builtin_templates.h"

namespace arcmix {

TemplateSet preset_templates(Preset preset, uint64_t words, bool has_lstm) {
  // Third-order parts gain little above the one, and more for the labeller only above the other.
  constexpr uint64_t kSmallCorpus = 100'000;
  constexpr uint64_t kLargeCorpus = 400'000;
  constexpr uint64_t kHugeCorpus = 1'000'000;
  if (has_lstm && preset == Preset::kFast && words >= kSmallCorpus) {
    return TemplateSet::parse(kLstmFastTemplates, "lstm-fast.txt");
  }
  if (has_lstm && preset == Preset::kStandard && words >= kSmallCorpus) {
    return TemplateSet::parse(kLstmTemplates, "lstm.txt");
  }
  std::string text = kStandardTemplates;
  if (preset == Preset::kFast) {
    TemplateSet templates = TemplateSet::parse(kFastTemplates, "fast.txt");
    templates.complete_from(TemplateSet::parse(text, "standard.txt"));
    return templates;
  }
  if (preset == Preset::kAccurate || words < kSmallCorpus) text += kAccurateTemplates;
  if (words >= (preset == Preset::kAccurate ? kSmallCorpus : kLargeCorpus)) text += kLargeTemplates;
  if (words >= kHugeCorpus) text += kLexicalTemplates;
  return TemplateSet::parse(text, "data/features");
}

}  // namespace arcmix
