#include "cli/command.h"

#include <new>
#include <utility>

#include "io/tables/columns.h"
#include "io/files/input_files.h"
#include "io/files/treebank_parts.h"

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

std::string json_key(std::string_view name) {
  std::string key(name);
  std::ranges::replace(key, '-', '_');
  return key;
}

Option format_option() {
  return {"format", "NAME", list_names(kFormatNames) + " (default: recognised file by file)"};
}

Option columns_option() {
  return {"columns", "LIST", "the columns of any other table, like ID,FORM,_,XPOS,HEAD,DEPREL"};
}

Option output_option() {
  return {"output", "FILE", "where to write; gzip if it ends in .gz (default: standard output)"};
}

Option force_option() {
  return {"force", "", "replace a file that would be kept, such as one of another kind"};
}

void print_warning(const std::string& warning) { tell("warning: " + warning); }

void report_passed_over(const std::vector<std::string>& files) {
  if (!files.empty()) tell(describe_passed_over(files));
}

std::vector<std::string> list_inputs(const std::vector<std::string>& paths, Sought sought) {
  InputFiles found = find_input_files(paths, nullptr, sought);
  report_passed_over(found.passed_over);
  return std::move(found.files);
}

std::vector<std::string> list_test_inputs(const std::vector<std::string>& paths, const Warn& warn) {
  const ChosenPart chosen = choose_part(paths, TreebankPart::kTest);
  if (!chosen.passed_over.empty()) warn(describe_passed_over(chosen.passed_over));
  return list_files(chosen.paths, warn);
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
