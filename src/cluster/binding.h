#pragma once

#include <sched.h>

#include <optional>

namespace arcmix {

/// Unless it is told otherwise, mpirun binds one or two ranks to a core each, and a node's only
/// rank to a socket. While this lives, the calling thread and those that it starts have the cores
/// of mpirun itself instead. A binding that the user asked for stays.
class UnboundThread {
 public:
  UnboundThread();
  ~UnboundThread();
  UnboundThread(const UnboundThread&) = delete;
  UnboundThread& operator=(const UnboundThread&) = delete;

 private:
  std::optional<cpu_set_t> earlier_;
};

}  // namespace arcmix
