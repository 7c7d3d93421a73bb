// How a process finds the job that it was started in.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cluster/communicator.h"

namespace arcmix {

/// Call once. Under a launcher it starts MPI, if this build has it. A lone process does not: Open
/// MPI would want ssh, and lone processes that start together race for one scratch folder.
std::unique_ptr<Communicator> join_job();

/// A launcher that does not match the MPI library starts copies that each think themselves alone.
/// Throws where that is certain. Where lone copies may be meant, it returns a warning.
std::optional<std::string> check_launch(const Communicator& ranks);

}  // namespace arcmix
