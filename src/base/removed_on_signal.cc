#include "base/removed_on_signal.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>

namespace arcmix {
namespace {

/// A handler can neither lock nor allocate, so the names are in a fixed table.
struct DoomedFile {
  static constexpr pid_t kFree = 0;
  static constexpr pid_t kBeingFilled = -1;

  std::atomic<pid_t> owner;  // A forked child must leave its parent's files alone.
  std::array<char, PATH_MAX> path;
};
std::array<DoomedFile, 64> doomed_files;

void remove_files_and_end(int number) {
  for (const DoomedFile& file : doomed_files) {
    if (file.owner == getpid()) unlink(file.path.data());
  }
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

void handle_fatal_signals() {
  for (const int number :
       {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    static_cast<void>(std::signal(number, remove_files_and_end));
  }
}

}  // namespace

RemovedOnSignal::RemovedOnSignal(const std::string& path) {
  handle_fatal_signals();
  for (size_t slot = 0; slot < doomed_files.size() && path.size() < PATH_MAX; ++slot) {
    DoomedFile& file = doomed_files[slot];
    pid_t expected = DoomedFile::kFree;
    if (!file.owner.compare_exchange_strong(expected, DoomedFile::kBeingFilled)) continue;
    file.path[path.copy(file.path.data(), path.size())] = '\0';
    file.owner = getpid();
    slot_ = slot;
    return;
  }
}

RemovedOnSignal::~RemovedOnSignal() {
  if (slot_) doomed_files[*slot_].owner = DoomedFile::kFree;
}

}  // namespace arcmix
