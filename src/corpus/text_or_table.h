#pragma once

#include "corpus/line_reader.h"

namespace arcmix {

/// Whether a file is running text, for a model that can take that as well as tables. It consumes
/// nothing, and reads on only until a paragraph leaves no doubt.
bool is_raw_text(LineReader& input);

}  // namespace arcmix
