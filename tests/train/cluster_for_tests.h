#pragma once

#include "cluster/cluster.h"

namespace arcmix {

/// MPI starts once in a process, so the tests share it.
inline Cluster& test_cluster() {
  static Cluster cluster;
  return cluster;
}

}  // namespace arcmix
