#pragma once

#include <exception>
#include <functional>
#include <string>

#include "base/thread_pool.h"
#include "io/text/source_reader.h"
#include "model/pipeline.h"

namespace arcmix {

/// The three steps of turning a stream into text on many threads. Each thread in turn reads a batch
/// into its arena or other memory of its own, and then works on that alone.
struct StreamSteps {
  /// One thread at a time. False if there was nothing left.
  std::function<bool(Worker& worker)> read;
  /// Appends the text for the batch that this thread read last.
  std::function<void(Worker& worker, std::string& text)> work;
  /// One thread at a time, in the order of reading.
  std::function<void(std::string_view text)> write;
};

/// Runs until the input ends, with a bounded number of batches in flight. No finished text is held
/// back while `read` waits. The first exception stops all threads, and is thrown here.
void run_in_order(ThreadPool& pool, const StreamSteps& steps);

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
