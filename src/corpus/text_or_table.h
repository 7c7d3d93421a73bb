#pragma once

#include "corpus/line_reader.h"

namespace arcmix {

enum class Content : uint8_t {
  kText,
  kTable,
  kLikelyTable,  // Short lines of equal width, which a list or a poem has too.
};

/// What a file holds, for a model that can take running text as well as tables. It consumes
/// nothing, and reads on only until a paragraph leaves no doubt.
Content content_of(LineReader& input);

}  // namespace arcmix
