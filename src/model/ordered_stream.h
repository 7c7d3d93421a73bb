#pragma once

#include <functional>
#include <string>

#include "base/thread_pool.h"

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

}  // namespace arcmix
