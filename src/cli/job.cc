#include "cli/job.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "cluster/copies.h"
#include "cluster/launch.h"

namespace arcmix {
namespace {

/// A launcher's streams are pipes and terminals, so a file was put there by this copy's script.
/// Copies that append may well have the same one.
bool has_own_standard_output() {
  std::error_code unknown;
  if (std::filesystem::read_symlink("/proc/self/fd/1", unknown) == "/dev/null") return true;
  return std::filesystem::is_regular_file("/dev/stdout", unknown) &&
         (fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND) == 0;
}

bool reads_shared_input(const Command& command, const Arguments& arguments) {
  std::vector<std::string> inputs;
  if (command.takes_paths) inputs = arguments.paths();
  for (const char* option : {"gold", "system", "compare", "log", "model"}) {
    std::ranges::copy(arguments.list(option), std::back_inserter(inputs));
  }
  std::error_code unknown;
  return std::ranges::count(inputs, "-") + std::ranges::count(inputs, "/dev/stdin") > 0 &&
         !std::filesystem::is_regular_file("/dev/stdin", unknown);
}

void require_own_streams(const Copies& copies, const Command& command, const Arguments& arguments) {
  const std::string advice =
      fmt::format("start just one{}",
                  arguments.has("model") && command.takes_paths ? ", or use --output-dir" : "");
  if (reads_shared_input(command, arguments)) {
    refuse_copies(copies, "which cannot share standard input; " + advice);
  }
  // A few lines of figures come whole, so a script may ask each copy for its own.
  const bool prints_figures =
      command.name == "eval" || command.name == "check" || command.name == "info";
  if (prints_figures && !launched_program().empty()) return;
  if (names_open_file(arguments.text("output", "-")) && !has_own_standard_output()) {
    refuse_copies(copies, "whose results would be mixed on standard output; " + advice);
  }
}

}  // namespace

ExitStatus run_among_copies(const Command& command, const CommandLine& line) {
  const Copies copies = launched_copies();
  if (copies.count <= 1 || command.name == "train") return command.run(command, line);
  const Arguments arguments(command.syntax(), line);
  if (arguments.has("output-dir")) return command.run(command, line);
  if (!all_copies_have(line)) {
    require_own_streams(copies, command, arguments);
  } else if (copies.own > 0) {
    return kSuccess;
  }
  return command.run(command, line);
}

ExitStatus run_as_job(const std::function<ExitStatus(Communicator&)>& work) {
  const std::unique_ptr<Communicator> ranks = join_job();
  ExitStatus status = kFailure;
  try {
    status = work(*ranks);
  } catch (const SharedFailure& failure) {
    if (*failure.what() != '\0') {
      tell(fmt::format("{}{}", failure.is_usage ? "arcmix: " : "", failure.what()));
    }
    status = failure.is_usage ? kUsageFailure : kFailure;
  } catch (...) {
    ranks->abort(report_failure());  // The other ranks may be waiting in a collective.
  }
  ranks->finish();
  return status;
}

}  // namespace arcmix
