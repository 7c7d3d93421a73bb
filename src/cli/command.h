// How a command declares its options and reads their values.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "io/tables/format.h"
#include "io/files/input_files.h"
#include "io/tables/input_watch.h"

namespace arcmix {

enum ExitStatus : int {
  kSuccess = 0,
  kFailure = 1,
  kUsageFailure = 2,
  kStoppedBySignal = 75,  // EX_TEMPFAIL: the checkpoint is saved; run again with --resume.
};

struct Option {
  /// An option with no name is a heading in the help.
  std::string_view name;
  /// Empty for a switch. If it ends in `...`, the option takes several values.
  std::string_view value;
  std::string help;
};

using CommandLine = std::vector<std::string>;

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view usage;
  std::string_view details;
  std::string_view example;
  std::vector<Option> options;
  bool takes_paths;
  ExitStatus (*run)(const Command& command, const CommandLine& line);

  /// Options that it lacks but that people try, each with what to do instead.
  std::map<std::string_view, std::string_view> hints{};

  std::string help() const;
};

/// A command's parsed options. Every method throws UsageError for a value that is not right.
class Arguments {
 public:
  /// Reads the file that `--config` names too; the command line wins.
  Arguments(const Command& command, const CommandLine& line);

  bool has(const std::string& name) const { return values_.contains(name); }
  std::string text(const std::string& name, const std::string& otherwise = "") const;
  std::string required(const std::string& name) const { return required_list(name).front(); }
  std::vector<std::string> list(const std::string& name) const;
  std::vector<std::string> required_list(const std::string& name) const;
  std::optional<uint64_t> number(const std::string& name, uint64_t least, uint64_t most) const;

  template <class Enum>
  std::optional<Enum> choice(const std::string& name, Names names) const {
    if (!has(name)) return std::nullopt;
    return static_cast<Enum>(index_in(names, name, text(name)));
  }
  static size_t index_in(Names names, const std::string& option, const std::string& value);

  /// From `--format` and `--columns`.
  GivenFormat format() const;

  /// The words that belong to no option; `-` if there are none.
  std::vector<std::string> paths() const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

/// An option's name or value as a JSON key: `arc_length` for `arc-length`.
std::string json_key(std::string_view name);

/// Options that several commands have.
Option format_option();
Option columns_option();
Option output_option();
Option force_option();

void print_warning(const std::string& warning);
void report_passed_over(const std::vector<std::string>& files);

/// The files that `paths` stand for. It says what it passes over in a folder.
std::vector<std::string> list_inputs(const std::vector<std::string>& paths,
                                     Sought sought = Sought::kTreebanks);

/// The same for data to score, where a whole treebank's folder stands for its test part.
std::vector<std::string> list_test_inputs(const std::vector<std::string>& paths,
                                          const Warn& warn = print_warning);

/// Prints the exception that is being handled, and gives the status to exit with.
ExitStatus report_failure();

/// What `arcmix eval --json` prints for these options.
std::string eval_as_json(const CommandLine& line, const Warn& warn);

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

}  // namespace arcmix
