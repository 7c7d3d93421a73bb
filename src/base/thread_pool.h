#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/memory.h"

namespace arcmix {

constexpr unsigned kMostThreads = 1024;

/// What threads write to is kept this far apart, since processors fetch cache lines in pairs.
constexpr size_t kThreadSpacing = 128;

/// One of a pool's threads. Number 0 is the caller's.
struct alignas(kThreadSpacing) Worker {
  unsigned number;
  Arena arena;
};

/// Threads that take tasks as they come free, so that a slow or busy core sets no pace. The caller
/// works too, and a pool of one starts no thread.
class ThreadPool {
 public:
  using Work = std::function<void(size_t task, Worker& worker)>;

  /// Carries on with fewer threads if the system refuses to start so many.
  explicit ThreadPool(unsigned threads, size_t arena_bytes = Arena::kDefaultBytes);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  unsigned size() const { return static_cast<unsigned>(workers_.size()); }

  /// Runs `work` once for each task from 0 up, rewinding the arena after each, and returns when all
  /// are done. If one throws, those not yet begun are left out and its exception is thrown here.
  void run(size_t tasks, const Work& work);

  /// Enough even parts of some work that a thread which is held up leaves its share to the others.
  size_t slices() const { return size_t{4} * size(); }

  /// Gives an object from `make()` for each thread. The threads make them, as fresh memory takes
  /// time to touch.
  template <class Make>
  auto make_for_each_thread(Make make) {
    using Object = decltype(make());
    std::vector<std::unique_ptr<Object>> objects(size());
    run(size(), [&](size_t task, Worker& /*worker*/) { objects[task].reset(new Object(make())); });
    return objects;
  }

  void reset_arenas();

 private:
  static constexpr int64_t kClosing = -1;

  void close();
  void serve(Worker& worker);
  void take_tasks(Worker& worker);
  template <class Ready>
  void wait_until(std::condition_variable& signal, Ready ready);
  void wake(std::condition_variable& signal);

  // A thread reads these only while it holds an unfinished task, so `run` may set them.
  const Work* work_ = nullptr;
  size_t tasks_ = 0;

  std::atomic<int64_t> unclaimed_ = 0;
  std::atomic<size_t> unfinished_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;

  std::mutex mutex_;
  std::condition_variable tasks_came_;
  std::condition_variable tasks_ended_;
  std::deque<Worker> workers_;
  std::vector<std::thread> threads_;
};

}  // namespace arcmix
