#pragma once

#include "cluster/communicator.h"

namespace arcmix {

/// MPI starts once in a process, so the tests share it.
inline Communicator& test_cluster() {
  static Communicator ranks;
  return ranks;
}

}  // namespace arcmix
