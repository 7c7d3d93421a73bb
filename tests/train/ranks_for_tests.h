#pragma once

#include "cluster/launch.h"

namespace arcmix {

/// MPI starts once in a process, so the tests share it.
inline Communicator& test_ranks() {
  static const std::unique_ptr<Communicator> ranks = join_job();
  return *ranks;
}

}  // namespace arcmix
