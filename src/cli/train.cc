#include <malloc.h>
#include <csignal>

#include "cli/job.h"
#include "cli/train_options.h"
#include "cluster/launch.h"
#include "io/files/text_output.h"
#include "train/run/train.h"

namespace arcmix {
namespace {

StopToken stop_requested = false;

/// The plan is all that a dry run has to show, so it goes to standard output.
class DryRunObserver final : public ConsoleObserver {
 public:
  void on_memory_plan(std::string_view text) override {
    write_text("-", fmt::format("{}\n", text));
  }
};

ExitStatus train_on(Communicator& ranks, const Command& command, const CommandLine& line) {
  TrainOptions options;
  ConsoleObserver console;
  ranks.together([&] {
    options = read_train_options({command, line});
    if (!options.dry_run) check_launch(ranks, options.model);
  });
  DryRunObserver dry_run;
  const StopToken never = false;  // Without a checkpoint, stopping would lose the run.
  const TrainOutcome outcome = train(options, ranks, options.dry_run ? dry_run : console,
                                     options.checkpoint.empty() ? never : stop_requested);
  if (outcome == TrainOutcome::kFinished) return kSuccess;
  if (ranks.is_first()) {
    tell(fmt::format("stopped on SIGUSR1; --resume carries on from {}", options.checkpoint));
  }
  return kStoppedBySignal;
}

ExitStatus run_train(const Command& command, const CommandLine& line) {
  static_cast<void>(std::signal(SIGUSR1, [](int) { stop_requested = true; }));
  // A reader of the progress lines that goes away, as `head` does, must not end the run.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  // Left to itself, malloc raises this threshold and then keeps freed snapshots resident.
  mallopt(M_MMAP_THRESHOLD, 1 << 17);
  return run_as_job([&](Communicator& ranks) { return train_on(ranks, command, line); });
}

}  // namespace

Command train_command() {
  Command command = describe_train();
  command.run = run_train;
  return command;
}

}  // namespace arcmix
