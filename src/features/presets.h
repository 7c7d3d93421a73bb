#pragma once

#include "arcmix/training_options.h"
#include "features/templates.h"

namespace arcmix {

constexpr std::array<std::string_view, 3> kPresetNames{"fast", "standard", "accurate"};

/// The templates in data/features, which the build copies into the program, for a corpus of so many
/// words with heads.
TemplateSet preset_templates(Preset preset, uint64_t words, bool has_lstm = false);

}  // namespace arcmix
