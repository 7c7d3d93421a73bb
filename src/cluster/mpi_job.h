#pragma once

#include <memory>

#include "cluster/communicator.h"

namespace arcmix {

/// Starts MPI, which a process can do only once.
std::unique_ptr<Communicator> start_mpi();

}  // namespace arcmix
