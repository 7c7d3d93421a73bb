#pragma once

#include "io/text/document_writer.h"

namespace arcmix {

/// Unless `force`, refuses a file that would be replaced and is no output of this target.
void require_replaceable_records(const std::string& path, Target target, bool force);

}  // namespace arcmix
