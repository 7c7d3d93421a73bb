#include "cli/command.h"

#include <fcntl.h>
#include <unistd.h>
#include <filesystem>
#include <new>
#include <utility>
#include "base/strings.h"
#include "cluster/copies.h"
#include "cluster/launch.h"

namespace arcmix {
namespace {

constexpr size_t kHelpWidth = 100;
constexpr size_t kHelpColumn = 26;

/// Appends `text` as lines that start at column `indent`; the first continues `line`.
void append_wrapped(std::string line, size_t indent, std::string_view text, std::string& out) {
  const auto flush = [&] { out += std::exchange(line, {}) + '\n'; };
  if (indent > 0 && line.size() + 2 > indent) flush();
  for_each_word(text, [&](std::string_view word) {
    if (line.size() > indent && line.size() + 1 + word.size() > kHelpWidth) flush();
    line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
    line += word;
  });
  flush();
}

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

std::string Command::help() const {
  std::string text = fmt::format("Usage: arcmix {} {}\n\n", name, usage);
  append_wrapped("", 0, fmt::format("{}. {}", summary, details), text);
  if (!options.front().name.empty()) text += "\nOptions:\n";
  for (const Option& option : options) {
    if (option.name.empty()) {
      text += fmt::format("\n{}:\n", option.help);
    } else {
      append_wrapped(std::string(trim_end(fmt::format("  --{} {}", option.name, option.value))),
                     kHelpColumn, option.help, text);
    }
  }
  return text + fmt::format("\nExample:\n  {}\n", example);
}

Option output_option() {
  return {"output", "FILE", "where to write; gzip if it ends in .gz (default: standard output)"};
}

ExitStatus report_failure() {
  try {
    throw;
  } catch (const UsageError& error) {
    tell(fmt::format("arcmix: {}", error.what()));
    return kUsageFailure;
  } catch (const std::bad_alloc&) {
    tell("arcmix: out of memory");
  } catch (const std::exception& error) {
    tell(error.what());
  }
  return kFailure;
}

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
