// How a process finds the job that it was started in.
#pragma once

#include <memory>
#include <string>

#include "cluster/communicator.h"

namespace arcmix {

/// Call once. As one of several copies it starts MPI, if this build has it. A lone process does
/// not: Open MPI would want ssh, and lone processes that start together race for one scratch
/// folder.
std::unique_ptr<Communicator> join_job();

/// A launcher that does not match the MPI library starts copies that each think themselves alone.
/// Throws if this is one of those, unless the name of its `output` shows that to be its own.
void check_launch(const Communicator& ranks, const std::string& output);

}  // namespace arcmix
