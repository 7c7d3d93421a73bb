#pragma once

#include "format/version_1.h"
#include "stages/model_spec.h"

namespace arcmix::version_1 {

StoredModel read_model(ArchiveReader& in);

// A checkpoint has these too.

/// Settings were stored as the text that people saw. This gives them their types.
Record read_settings(ArchiveReader& in);
ModelSpec read_spec(ArchiveReader& in, Provenance& provenance);

}  // namespace arcmix::version_1
