// How a command declares its options and reads their values.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/arguments.h"
#include "base/error.h"
#include "base/file.h"
#include "cluster/communicator.h"

namespace arcmix {

enum ExitStatus : int {
  kSuccess = 0,
  kFailure = 1,
  kUsageFailure = 2,
  kStoppedBySignal = 75,  // EX_TEMPFAIL: the checkpoint is saved; run again with --resume.
};

struct Command {
  Syntax syntax() const { return {name, options, takes_paths, hints}; }

  std::string_view name;
  std::string_view summary;
  std::string_view usage;
  std::string_view details;
  std::string_view example;
  std::vector<Option> options;
  bool takes_paths;
  ExitStatus (*run)(const Command& command, const CommandLine& line);
  Syntax::Hints hints{};

  std::string help() const;
};

/// Options that several commands have.
Option output_option();

/// Prints the exception that is being handled, and gives the status to exit with.
ExitStatus report_failure();

Command get_command();
Command train_command();
Command parse_command();
Command tag_command();
Command tokenise_command();
Command eval_command();
Command encode_command();
Command check_command();
Command convert_command();
Command info_command();
Command report_command();

/// Runs a command as a rank of the job that this process was started in, which may be just itself.
/// A failure is reported once, and leaves no rank waiting.
ExitStatus run_as_job(const std::function<ExitStatus(Communicator&)>& work);

/// Runs a command, of which a launcher may have started several copies. Those that share their work
/// are left to it. Of any other, just the first copy runs if all are known to be alike. Otherwise
/// each runs, unless they would share a standard stream.
ExitStatus run_among_copies(const Command& command, const CommandLine& line);

}  // namespace arcmix
