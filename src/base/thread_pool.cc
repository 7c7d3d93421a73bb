#include "base/thread_pool.h"

#include <system_error>
#include <utility>

#include "base/resources.h"

namespace arcmix {

ThreadPool::ThreadPool(unsigned threads, size_t arena_bytes) {
  do {
    workers_.push_back({size(), Arena(0)});
  } while (size() < threads);
  threads_.reserve(size());
  try {
    for (unsigned number = 1; number < size(); ++number) {
      threads_.emplace_back(&ThreadPool::serve, this, std::ref(workers_[number]));
    }
  } catch (const std::system_error&) {
    while (size() > threads_.size() + 1) workers_.pop_back();
  }
  try {
    const auto arenas = make_for_each_thread([&] { return Arena(arena_bytes); });
    for (Worker& worker : workers_) worker.arena = std::move(*arenas[worker.number]);
  } catch (...) {
    close();
    throw;
  }
}

ThreadPool::~ThreadPool() { close(); }

void ThreadPool::close() {
  unclaimed_ = kClosing;
  wake(tasks_came_);
  for (std::thread& thread : threads_) thread.join();
}

/// Most waits are shorter than waking from sleep, so it looks for a while first. Then it sleeps,
/// which frees this core for a thread that another process has pushed off its own.
template <class Ready>
void ThreadPool::wait_until(std::condition_variable& signal, Ready ready) {
  constexpr double kSecondsAwake = 200e-6;
  for (const Stopwatch watch; watch.seconds() < kSecondsAwake; std::this_thread::yield()) {
    if (ready()) return;
  }
  std::unique_lock lock(mutex_);
  signal.wait(lock, ready);
}

void ThreadPool::wake(std::condition_variable& signal) {
  const std::lock_guard lock(mutex_);
  signal.notify_all();
}

void ThreadPool::run(size_t tasks, const Work& work) {
  if (tasks == 0) return;
  work_ = &work;
  unfinished_ = tasks_ = tasks;
  unclaimed_ = static_cast<int64_t>(tasks);
  if (tasks > 1) wake(tasks_came_);
  take_tasks(workers_.front());
  wait_until(tasks_ended_, [&] { return unfinished_ == 0; });
  if (failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::reset_arenas() {
  for (Worker& worker : workers_) worker.arena.reset();
}

void ThreadPool::serve(Worker& worker) {
  while (unclaimed_ != kClosing) {
    take_tasks(worker);
    wait_until(tasks_came_, [&] { return unclaimed_ != 0; });
  }
}

void ThreadPool::take_tasks(Worker& worker) {
  for (int64_t left = unclaimed_; left > 0;) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    try {
      const Arena::Scope scope(worker.arena);
      if (!failed_) (*work_)(tasks_ - left, worker);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    if (--unfinished_ == 0) wake(tasks_ended_);
    left = unclaimed_;
  }
}

}  // namespace arcmix
