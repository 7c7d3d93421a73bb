#pragma once

#include "corpus/reader.h"
#include "corpus/writer.h"
#include "model/column_check.h"
#include "model/pipeline.h"

namespace arcmix {

struct Task {
  bool parse = true;   // Otherwise only tag.
  bool retag = false;  // Replace the tags that the input has.
};

/// Throws unless the model has the stages that the task needs. `name` is the model's, for messages.
void require_stages(const Description& model, Task task, std::string_view name);

/// A format with a single tag column offers it as whichever tag the model knows.
bool takes_single_tag_as_upos(const Scheme& scheme, Format format);
void offer_single_tag(const Scheme& scheme, Format format, std::span<Token> tokens);

using TextSink = std::function<void(std::string_view)>;

/// Tags what needs tagging, then parses. Returns the fields that are to be written back.
std::span<Rewrite> annotate(const Pipeline& pipeline, Task task,
                            std::span<const std::span<Token>> sentences, Arena& arena);

/// Runs `annotate` over all that `reader` gives, on `threads` threads that share the model. `write`
/// gets the text in the input's order. A bounded number of sentences is in flight, and none is held
/// back while the reader waits for a pipe.
void annotate_stream(const Pipeline& pipeline, Task task, TextReader& reader, unsigned threads,
                     const TextSink& write, const TextSink& warn);

}  // namespace arcmix
