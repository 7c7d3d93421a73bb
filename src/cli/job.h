#pragma once

#include "cli/command.h"
#include "cluster/communicator.h"

namespace arcmix {

/// Runs a command as a rank of the job that this process was started in, which may be just itself.
/// A failure is reported once, and leaves no rank waiting.
ExitStatus run_as_job(const std::function<ExitStatus(Communicator&)>& work);

/// Runs a command, of which a launcher may have started several copies. Those that share their work
/// are left to it. Of any other, just the first copy runs if all are known to be alike. Otherwise
/// each runs, unless they would share a standard stream.
ExitStatus run_among_copies(const Command& command, const CommandLine& line);

}  // namespace arcmix
