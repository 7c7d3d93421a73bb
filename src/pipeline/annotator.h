#pragma once

#include "corpus/reader.h"
#include "corpus/writer.h"
#include "pipeline/column_check.h"
#include "pipeline/pipeline.h"

namespace arcmix {

/// Throws unless the model has the stages that the task needs. `name` is the model's, for messages.
void require_stages(const ModelSpec& model, Task task, std::string_view name);

/// A format with a single tag column offers it as whichever tag the model knows.
bool takes_single_tag_as_upos(const TagSchema& schema, Format format);
void offer_single_tag(const TagSchema& schema, Format format, std::span<Token> tokens);

using TextSink = std::function<void(std::string_view)>;

/// Runs the pipeline over all that `reader` gives, on `threads` threads that share the model. `write`
/// gets the text in the input's order. A bounded number of sentences is in flight, and none is held
/// back while the reader waits for a pipe.
void annotate_stream(const Pipeline& pipeline, Task task, TextReader& reader, unsigned threads,
                     const TextSink& write, const TextSink& warn);

}  // namespace arcmix
