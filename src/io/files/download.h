#pragma once

#include <string>

#include "base/error.h"
#include "base/file.h"

namespace arcmix {

/// Appends what is at a URL, or in a file, to `output`. False if there is nothing there. If a
/// server is busy or breaks off, it says so with `note` and tries again. It throws for any other
/// fault, also after some bytes.
bool download(const std::string& place, const File& output, const Warn& note, const Pulse& pulse);

/// A URL or a path as a message may show it.
std::string without_password(std::string place);

}  // namespace arcmix
