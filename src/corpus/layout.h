#pragma once

#include <optional>

#include "corpus/sentence.h"

namespace arcmix {

/// How one file lays out its words.
struct Layout {
  Format format;
  bool tab_separated;
  size_t columns;  // That every word line has; 0 where it may vary.
};

/// Works out a file's layout from its name and its first sentence, whose lines are not yet split.
/// With `format` given, only the separator and the number of columns are left to find.
Layout recognise_layout(const TextSentence& first, std::optional<Format> format);

}  // namespace arcmix
