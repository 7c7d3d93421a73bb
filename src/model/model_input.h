// Fitting a request, and the tags of its input, to a model.
#pragma once

#include "stages/stage.h"

namespace arcmix {

/// Throws unless the model has the stages that the task needs. `name` is the model's, for messages.
void require_stages(const ModelSpec& model, Task task, std::string_view name);

/// Whether the only tag column that some input fills stands in for the only one that the model
/// knows, which is the other.
bool swaps_tags(const ModelSpec& model, Format format, bool has_upos, bool has_xpos);

/// Puts a sentence's tags where the model looks for them.
void offer_tags(const ModelSpec& model, Format format, std::span<Row> tokens);

}  // namespace arcmix
