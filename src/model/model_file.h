#pragma once

#include "format/sections.h"
#include "stages/model_spec.h"

namespace arcmix {

/// `weights` has each of the spec's stages.
void save_model(const ModelSpec& spec, const Provenance& provenance,
                const ByStage<const PackedWeights*>& weights, const File& file);

/// Of any version.
StoredModel load_model(const File& file);

/// The sections that a checkpoint has too.
void write_spec(SectionWriter& out, const ModelSpec& spec);
ModelSpec read_spec(SectionReader& in);

}  // namespace arcmix
