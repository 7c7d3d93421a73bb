// A pool's threads, as if each had a core.
#include <pthread.h>

#include <cmath>
#include <unordered_map>

#include "base/resources.h"
#include "base/thread_pool.h"
#include "simulation.h"

namespace arcmix {
namespace {

constexpr double kSecondsToGatherThreads = 2e-6;  // For each doubling of the threads at work.

/// The time for which this thread has held each mutex. One inside another counts as the outer.
struct Locks {
  unsigned held = 0;
  Stopwatch since_first;
  std::unordered_map<const void*, double>* seconds = nullptr;  // Null outside a pool's tasks.
};
thread_local Locks locks;

}  // namespace

using UseMutex = int(pthread_mutex_t*);
ARCMIX_WRAP(UseMutex, lock_mutex, pthread_mutex_lock);
ARCMIX_WRAP(UseMutex, unlock_mutex, pthread_mutex_unlock);

int lock_mutex(pthread_mutex_t* mutex) {
  if (locks.held++ == 0) locks.since_first.restart();
  return real_lock_mutex(mutex);
}

int unlock_mutex(pthread_mutex_t* mutex) {
  if (--locks.held == 0 && locks.seconds != nullptr)
    (*locks.seconds)[mutex] += locks.since_first.seconds();
  return real_unlock_mutex(mutex);
}

using RunTasks = void(ThreadPool&, size_t, const ThreadPool::Work&);
ARCMIX_WRAP(RunTasks, run_tasks, _ZN6arcmix10ThreadPool3runEmRKSt8functionIFvmRNS_6WorkerEEE);

/// Runs the tasks one by one, each as the worker that would have come free first. They cannot end
/// sooner than their work under any one mutex.
void run_tasks(ThreadPool& pool, size_t tasks, const ThreadPool::Work& work) {
  static Worker worker{0, Arena()};
  if (tasks == 0) return;
  clocks().count_serial_work();
  std::vector<double> busy(std::min<size_t>(pool.size(), tasks));
  const Stopwatch watch;
  double worked = 0;
  double all = 0;  // With the tasks that were not carried out.
  std::unordered_map<const void*, double> under_mutex;
  locks.seconds = &under_mutex;
  for (size_t task = 0; task < tasks; ++task) {
    worker.number = std::ranges::min_element(busy) - busy.begin();
    clocks().lap();
    double seconds = 0;
    try {
      const Arena::Scope scope(worker.arena);
      work(task, worker);
      seconds = clocks().lap();
      worked += seconds;
    } catch (RepeatedTask) {
      seconds = all / static_cast<double>(task);
    }
    busy[worker.number] += seconds;
    all += seconds;
  }
  locks.seconds = nullptr;
  // Those times are by the wall's clock, which runs on while another process has the core.
  const double share_on_core = std::min(worked / watch.seconds(), 1.0);
  double locked = 0;
  for (const auto& [mutex, seconds] : under_mutex)
    locked = std::max(locked, seconds * share_on_core);
  clocks().now[kInPools] += all - locked;
  clocks().now[kSerial] += locked;
  clocks().pass(std::max(std::ranges::max(busy), locked) +
                kSecondsToGatherThreads * std::log2(busy.size()));
  clocks().lap();
}

}  // namespace arcmix
