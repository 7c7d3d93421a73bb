#pragma once

#include <exception>

#include "io/text/source_reader.h"
#include "model/pipeline.h"

namespace arcmix {

/// Inputs that are annotated one after another, each for an output of its own. Reading runs ahead
/// of writing, on other threads, but neither half is called by two at once.
class Documents {
 public:
  /// The input that a piece of output came from.
  struct Amount {
    uint64_t words = 0;
    uint64_t bytes = 0;  // As stored.
  };

  virtual ~Documents() = default;

  virtual size_t size() const = 0;
  /// What it throws is that document's fault.
  virtual SourceReader open(size_t document) = 0;

  /// At least once for each document, in order. What these throw ends the run.
  virtual void write(size_t document, std::string_view text, Amount amount) = 0;
  /// After its last text. `fault` is what cut its input short, if anything did.
  virtual void finish(size_t document, const std::exception_ptr& fault) = 0;
};

/// Runs the pipeline over the documents, on `threads` threads that share the model. Small ones
/// share a batch. A bounded number of sentences is in flight, and none is held back while a reader
/// waits for a pipe.
void annotate_documents(const Pipeline& pipeline, Task task, Documents& documents, unsigned threads,
                        const Warn& warn);

using TextSink = std::function<void(std::string_view)>;

/// The same for one output, which gets the text up to any fault before that is thrown. It uses up
/// `reader`.
void annotate_stream(const Pipeline& pipeline, Task task, SourceReader& reader, unsigned threads,
                     const TextSink& write, const Warn& warn,
                     const std::function<void(Documents::Amount)>& on_progress = {});

}  // namespace arcmix
