#pragma once

#include "stages/stage.h"

/// The stages, in the order in which they run. Each NAME has a folder that defines `NAME_kind()`
/// and, in its `learn/NAME/NAME_recipe.cc`, `NAME_recipe()`. A macro lets this one list serve both,
/// while a program that only parses links no recipe.
#define ARCMIX_STAGES(STAGE) \
  STAGE(tokeniser)           \
  STAGE(vectors)             \
  STAGE(lstm)                \
  STAGE(tagger)              \
  STAGE(lemmatiser)          \
  STAGE(pruner)              \
  STAGE(parser)              \
  STAGE(labeller)

namespace arcmix {

#define ARCMIX_DECLARE_KIND(name) StageKind name##_kind();
ARCMIX_STAGES(ARCMIX_DECLARE_KIND)
#undef ARCMIX_DECLARE_KIND

std::span<const StageKind> stage_kinds();

/// Null for a name that is not in the list.
const StageKind* find_stage_kind(std::string_view name);

}  // namespace arcmix
