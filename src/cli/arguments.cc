// Arguments: the only code that uses Boost.Program_options.
#include <boost/program_options.hpp>

#include <charconv>
#include <sstream>

#include "base/unicode.h"
#include "cli/command.h"
#include "io/tables/column_plan.h"

namespace arcmix {
namespace {

namespace po = boost::program_options;
using Strings = std::vector<std::string>;

/// Its name holds a space, so that nobody types it as an option.
constexpr const char* kPaths = "input paths";
constexpr size_t kLargestConfig = size_t{1} << 20;

/// Values stay text here, since Boost would read -1 as a large unsigned number.
po::options_description describe(const Command& command) {
  po::options_description description;
  for (const Option& option : command.options) {
    const std::string name(option.name);
    if (name.empty()) continue;
    if (option.value.empty()) {
      description.add_options()(name.c_str(), po::bool_switch());
    } else if (option.value.ends_with("...")) {
      description.add_options()(name.c_str(), po::value<Strings>()->multitoken());
    } else {
      description.add_options()(name.c_str(), po::value<std::string>());
    }
  }
  description.add_options()(kPaths, po::value<Strings>());
  return description;
}

/// Runs `parse`, and words Boost's complaints for users. `source` starts each message.
template <class Parse>
void parse_or_explain(const Command& command, const std::string& source, Parse parse) {
  try {
    parse();
  } catch (const po::unknown_option& error) {
    std::vector<std::string_view> names{"help"};
    for (const Option& option : command.options) {
      if (!option.name.empty()) names.push_back(option.name);
    }
    const std::string typed = error.get_option_name();
    const size_t start = std::min(typed.find_first_not_of('-'), typed.size());
    const std::string name = typed.substr(start, typed.find('=') - start);
    const auto hint = command.hints.find(name);
    fail<UsageError>(
        "{}unknown option '{}'; {}", source, typed,
        hint != command.hints.end()
            ? std::string(hint->second)
            : suggest_name(names, name, fmt::format("see `arcmix {} --help`", command.name), "--"));
  } catch (const po::error& error) {
    fail<UsageError>("{}{}", source, error.what());
  }
}

}  // namespace

Arguments::Arguments(const Command& command, const CommandLine& line) {
  const po::options_description description = describe(command);
  po::variables_map parsed;
  parse_or_explain(command, "", [&] {
    // With guessing, a new option could break a script that abbreviates an old one.
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    po::store(po::command_line_parser(line)
                  .options(description)
                  .positional(po::positional_options_description().add(kPaths, -1))
                  .style(style)
                  .run(),
              parsed);
  });
  if (parsed.count("config") > 0) {
    const auto path = parsed["config"].as<std::string>();
    const std::string text = read_small_file(path, kLargestConfig);
    std::istringstream stream{std::string(without_byte_order_mark(text))};
    parse_or_explain(command, path + ": ",
                     [&] { po::store(po::parse_config_file(stream, description), parsed); });
  }

  for (const auto& [name, value] : parsed) {
    if (const auto* given = boost::any_cast<bool>(&value.value())) {
      if (*given) values_[name];
      continue;
    }
    const auto* one = boost::any_cast<std::string>(&value.value());
    for (const std::string& text : values_[name] = one ? Strings{*one} : value.as<Strings>()) {
      if (text.empty()) fail<UsageError>("an empty value for {}", name);
      if (name != kPaths && text.starts_with("--")) fail<UsageError>("--{} needs a value", name);
    }
  }
  if (has(kPaths) && !command.takes_paths) {
    fail<UsageError>("'{}' belongs to no option; see `arcmix {} --help`", text(kPaths),
                     command.name);
  }
}

std::string Arguments::text(const std::string& name, const std::string& otherwise) const {
  return has(name) ? values_.at(name).front() : otherwise;
}

Strings Arguments::list(const std::string& name) const {
  return has(name) ? values_.at(name) : Strings();
}

Strings Arguments::required_list(const std::string& name) const {
  if (!has(name)) fail<UsageError>("--{} is required; see --help", name);
  return values_.at(name);
}

std::optional<uint64_t> Arguments::number(const std::string& name, uint64_t least,
                                          uint64_t most) const {
  if (!has(name)) return std::nullopt;
  const std::string digits = text(name);
  const char* end = digits.data() + digits.size();
  uint64_t value = 0;
  const auto parsed = std::from_chars(digits.data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end || value < least || value > most) {
    fail<UsageError>("--{} must be a whole number from {} to {}, not '{}'", name, least, most,
                     digits);
  }
  return value;
}

size_t Arguments::index_in(Names names, const std::string& option, const std::string& value) {
  if (const auto index = find_name<size_t>(names, value)) return *index;
  const std::string guess = suggest_name(names, value, "");
  fail<UsageError>("--{} must be {}, not '{}'{}{}", option, list_names(names), value,
                   guess.empty() ? "" : "; ", guess);
}

GivenFormat Arguments::format() const {
  if (find_name<RawText>(kRawTextNames, text("format"))) {
    fail<UsageError>("only `parse`, `tag` and `tokenise` read raw text; leave out --format {}",
                     text("format"));
  }
  const auto named = choice<Format>("format", kFormatNames);
  if (!has("columns")) return named;
  if (named == Format::kTokens) fail<UsageError>("--format tokens has no --columns");
  check_column_list(text("columns"));
  return {named, text("columns")};
}

Strings Arguments::paths() const { return has(kPaths) ? values_.at(kPaths) : Strings{"-"}; }

}  // namespace arcmix
