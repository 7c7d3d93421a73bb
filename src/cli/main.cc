#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "api/tools.h"
#include "cli/command.h"
#include "cluster/copies.h"

namespace arcmix {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "Usage: arcmix COMMAND [OPTIONS]\n\nTrains and runs dependency parsers, on one node or under "
      "mpirun.\n\nCommands:\n";
  for (const Command& command : commands) {
    text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  }
  return text +
         "\nA PATH is a file, a folder or - for standard input; a name that ends in .gz is gzip.\n"
         "`arcmix COMMAND --help` shows a command's options, and `arcmix --version` the version.\n";
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

ExitStatus run(CommandLine line) {
  const std::vector<Command> commands{get_command(),    train_command(),    parse_command(),
                                      tag_command(),    tokenise_command(), eval_command(),
                                      encode_command(), check_command(),    convert_command(),
                                      info_command(),   report_command()};
  if (line.empty()) {
    tell(overview(commands));
    return kUsageFailure;
  }
  if (line.size() == 2 && line[0] == "help") line = {line[1], "--help"};
  const std::string name = line[0] == "tokenize" ? "tokenise" : line[0];
  line.erase(line.begin());
  if (name == "--version" || name == "help" || asks_for_help(name)) {
    write_to_standard_output(name == "--version" ? "arcmix " ARCMIX_VERSION "\n"
                                                 : overview(commands));
    return kSuccess;
  }

  std::vector<std::string_view> names{"--help", "--version"};
  for (const Command& command : commands) {
    names.push_back(command.name);
    if (command.name != name) continue;
    if (std::ranges::none_of(line, asks_for_help)) return run_among_copies(command, line);
    write_to_standard_output(command.help());
    return kSuccess;
  }
  fail<UsageError>("unknown command '{}'; {}", name,
                   suggest_name(names, name, "see `arcmix --help`"));
}

/// A file that we open would otherwise take a closed stream's number, and get its messages. The
/// stand-ins are opened the wrong way round, so using one still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace
}  // namespace arcmix

int main(int argc, char** argv) {
  arcmix::occupy_closed_streams();
  // A file size limit is then an error like a full disk, and leaves no partial file behind.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    const arcmix::UnboundThread unbound;
    return arcmix::run({argv + 1, argv + argc});
  } catch (...) {
    return arcmix::report_failure();
  }
}
