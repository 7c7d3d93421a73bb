#include "cli/command.h"

#include <new>
#include <utility>
#include "base/file.h"
#include "base/strings.h"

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

}  // namespace arcmix
