#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace arcmix {

/// While it lives, a signal that ends the process removes the file at `path` first. Signals that
/// the program handles or ignores are left to it.
class RemovedOnSignal {
 public:
  explicit RemovedOnSignal(const std::string& path);
  ~RemovedOnSignal();
  RemovedOnSignal(const RemovedOnSignal&) = delete;
  RemovedOnSignal& operator=(const RemovedOnSignal&) = delete;

 private:
  std::optional<size_t> slot_;
};

}  // namespace arcmix
