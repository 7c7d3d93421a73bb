#pragma once

#include "cli/command.h"
#include "cluster/communicator.h"

namespace arcmix {

/// Runs a command as a rank of the job that this process was started in, which may be just itself.
/// A failure is reported once, and leaves no rank waiting.
ExitStatus run_as_job(const std::function<ExitStatus(Communicator&)>& work);

}  // namespace arcmix
