#pragma once

#include "model/pipeline.h"
#include "support/files.h"

namespace arcmix {

inline std::unique_ptr<Pipeline> stored_model() {
  return Pipeline::load(File::open(source_path("tests/data/formats/v1.model")));
}

}  // namespace arcmix
