#pragma once

#include <functional>

#include "arcmix/treebank.h"

namespace arcmix {

/// Unless it is empty, it is called for each sentence of a long task, as a chance to throw.
using Pulse = std::function<void()>;

/// `treebank_to_string` for our own use, which may be stopped. It neither warns nor changes ids.
std::string treebank_text(const std::vector<Sentence>& sentences, std::optional<Format> format,
                          const Pulse& pulse);

}  // namespace arcmix
