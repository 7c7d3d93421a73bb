#include "features/presets.h"

#include "builtin_templates.h"

namespace arcmix {

TemplateSet preset_templates(Preset preset) {
  const TemplateSet standard = TemplateSet::parse(kStandardTemplates, "standard.txt");
  TemplateSet templates =
      preset == Preset::kFast ? TemplateSet::parse(kFastTemplates, "fast.txt") : TemplateSet();
  if (preset == Preset::kAccurate) {
    templates = TemplateSet::parse(std::string(kStandardTemplates) + kAccurateTemplates,
                                   "standard.txt and accurate.txt");
  }
  templates.complete_from(standard);
  return templates;
}

}  // namespace arcmix
