#include "model/ordered_stream.h"

#include <optional>
#include <utility>

namespace arcmix {
namespace {

/// Whoever hands in the batch that is due writes all that are ready.
class OrderedStream {
 public:
  OrderedStream(const StreamSteps& steps, unsigned threads)
      : steps_(steps), finished_(kBatchesPerThread * threads) {}

  void serve(Worker& worker) {
    try {
      std::string text;
      for (;;) {
        const Arena::Scope scope(worker.arena);
        const std::optional<size_t> number = read(worker);
        if (!number) return;
        steps_.work(worker, text);
        hand_in(*number, text);
      }
    } catch (...) {
      const std::lock_guard lock(output_mutex_);
      failed_ = true;
      room_.notify_all();
      throw;
    }
  }

 private:
  static constexpr size_t kBatchesPerThread = 4;

  struct Slot {
    bool ready = false;
    std::string text;
  };

  std::optional<size_t> read(Worker& worker) {
    const std::lock_guard lock(input_mutex_);
    if (!wait_for_room() || !steps_.read(worker)) return std::nullopt;
    return batches_read_++;
  }

  bool wait_for_room() {
    std::unique_lock lock(output_mutex_);
    room_.wait(lock,
               [&] { return failed_ || batches_read_ < batches_written_ + finished_.size(); });
    return !failed_;
  }

  void hand_in(size_t number, std::string& text) {
    const std::lock_guard lock(output_mutex_);
    Slot& slot = finished_[number % finished_.size()];
    slot.text.swap(text);
    slot.ready = true;
    for (; !failed_; ++batches_written_) {
      Slot& due = finished_[batches_written_ % finished_.size()];
      if (!std::exchange(due.ready, false)) break;
      steps_.write(due.text);
      due.text.clear();
    }
    room_.notify_all();
  }

  const StreamSteps& steps_;

  std::mutex input_mutex_;
  size_t batches_read_ = 0;

  std::mutex output_mutex_;
  std::condition_variable room_;
  std::vector<Slot> finished_;
  size_t batches_written_ = 0;
  bool failed_ = false;
};

}  // namespace

void run_in_order(ThreadPool& pool, const StreamSteps& steps) {
  OrderedStream stream(steps, pool.size());
  pool.run(pool.size(), [&](size_t /*task*/, Worker& worker) { stream.serve(worker); });
}

}  // namespace arcmix
