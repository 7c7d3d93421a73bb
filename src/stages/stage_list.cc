#include "stages/stage_list.h"

namespace arcmix {

std::span<const StageKind> stage_kinds() {
#define ARCMIX_KIND(name) name##_kind(),
  static const std::array kinds{ARCMIX_STAGES(ARCMIX_KIND)};
#undef ARCMIX_KIND
  return kinds;
}

const StageKind* find_stage_kind(std::string_view name) {
  const auto found = std::ranges::find(stage_kinds(), name, &StageKind::name);
  return found == stage_kinds().end() ? nullptr : &*found;
}

}  // namespace arcmix
