#pragma once

#include "stages/stage_training.h"

namespace arcmix {

/// Gives the labeller the LabelRules that the training trees show. A model from --init-model keeps
/// its own, less those that the new trees break.
void survey_label_rules(const Workload& work, const Survey& survey, ModelSpec& model);

}  // namespace arcmix
