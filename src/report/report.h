#pragma once

#include <string>

#include "eval/aligned_reader.h"
#include "eval/tally.h"

namespace arcmix {

/// HTML with the scores of all that `reader` gives, and pictures of its first `trees` sentences.
std::string report_on_parses(AlignedReader& reader, std::optional<Convention> convention,
                             size_t trees);

/// A whole page, which needs no other file and runs no script.
std::string report_page(std::string_view body);

}  // namespace arcmix
