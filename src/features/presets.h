#pragma once

#include "features/templates.h"

namespace arcmix {

enum class Preset : uint8_t { kFast, kStandard, kAccurate };
constexpr std::array<std::string_view, 3> kPresetNames{"fast", "standard", "accurate"};

/// The templates in data/features, which the build copies into the program.
TemplateSet preset_templates(Preset preset);

}  // namespace arcmix
