#pragma once

#include <fmt/format.h>

#include "base/arena.h"
#include "train/progress.h"

namespace arcmix {

/// Looking at the clock for every sentence would show in the profile.
constexpr uint64_t kSentencesPerGlance = 256;

/// Calls `visit(position)` for each sentence that `wanted` picks, rewinding the arena after it. A
/// long walk says how far it is, as in "`done` 512 of 900 sentences".
template <class Wanted, class Visit>
void walk_sentences(uint64_t sentences, Wanted wanted, std::string_view done, Progress& progress,
                    Arena& arena, Visit visit) {
  for (uint64_t position = 0; position < sentences; ++position) {
    const Arena::Scope scope(arena);
    if (wanted(position)) visit(position);
    if (position % kSentencesPerGlance == 0 && progress.is_overdue()) {
      progress.say(fmt::format("{} {} of {} sentences", done, position, sentences));
    }
  }
}

}  // namespace arcmix
