#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>
#include "base/error.h"
#include "base/names.h"
#include "io/tables/format.h"

namespace arcmix {

// Options as people type them: for the command, a config file, and `Training::options`.

struct Option {
  /// An option with no name is a heading in the help.
  std::string_view name;
  /// Empty for a switch. If it ends in `...`, the option takes several values.
  std::string_view value;
  std::string help;
};

using CommandLine = std::vector<std::string>;

/// What a command takes.
struct Syntax {
  /// Options that it lacks but that people try, each with what to do instead.
  using Hints = std::map<std::string_view, std::string_view>;

  [[noreturn]] void refuse_unknown(std::string_view typed, std::string_view source = "") const;

  std::string_view name;
  std::vector<Option> options;
  bool takes_paths = false;
  Hints hints{};
};

/// These throw UsageError, naming the option, for a value that is not right.
uint64_t number_for(std::string_view option, std::string_view digits, uint64_t least,
                    uint64_t most);
size_t choice_for(std::string_view option, std::string_view value, Names names);
/// Refuses raw text, which most commands cannot read.
Format table_format_named(std::string_view name);
GivenFormat given_format(std::optional<Format> named, const std::string& columns);

// Options that several commands have.
Option format_option();
Option columns_option();
Option force_option();
Option exceptions_option();

/// A command's parsed options. Every method throws UsageError for a value that is not right.
class Arguments {
 public:
  /// Reads the file that `--config` names too; the command line wins.
  Arguments(const Syntax& syntax, const CommandLine& line);
  static Arguments of_config(const Syntax& syntax, const std::string& path);

  bool has(const std::string& name) const { return values_.contains(name); }
  std::string text(const std::string& name, const std::string& otherwise = "") const;
  std::string required(const std::string& name) const { return required_list(name).front(); }
  std::vector<std::string> list(const std::string& name) const;
  std::vector<std::string> required_list(const std::string& name) const;
  std::optional<uint64_t> number(const std::string& name, uint64_t least, uint64_t most) const;

  template <class Enum>
  std::optional<Enum> choice(const std::string& name, Names names) const {
    if (!has(name)) return std::nullopt;
    return static_cast<Enum>(choice_for(name, text(name), names));
  }

  /// From `--format` and `--columns`.
  GivenFormat format() const;

  /// The words that belong to no option; `-` if there are none.
  std::vector<std::string> paths() const;

 private:
  Arguments() = default;
  void read(const Syntax& command, const CommandLine& line, std::string config);

  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace arcmix
