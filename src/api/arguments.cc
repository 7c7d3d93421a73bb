// Arguments: the only code that uses Boost.Program_options.
#include <boost/program_options.hpp>

#include <charconv>
#include <sstream>

#include "api/arguments.h"
#include "base/file.h"
#include "base/unicode.h"
#include "io/tables/sentence.h"

namespace arcmix {
namespace {

namespace po = boost::program_options;
using Strings = std::vector<std::string>;

/// Its name holds a space, so that nobody types it as an option.
constexpr const char* kPaths = "input paths";
constexpr size_t kLargestConfig = size_t{1} << 20;

/// Values stay text here, since Boost would read -1 as a large unsigned number.
po::options_description describe(const Syntax& command) {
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
void parse_or_explain(const Syntax& command, const std::string& source, Parse parse) {
  try {
    parse();
  } catch (const po::unknown_option& error) {
    command.refuse_unknown(error.get_option_name(), source);
  } catch (const po::error& error) {
    fail<UsageError>("{}{}", source, error.what());
  }
}

}  // namespace

void Syntax::refuse_unknown(std::string_view typed, std::string_view source) const {
  std::vector<std::string_view> names{"help"};
  for (const Option& option : options) {
    if (!option.name.empty()) names.push_back(option.name);
  }
  const size_t start = std::min(typed.find_first_not_of('-'), typed.size());
  const std::string_view bare = typed.substr(start, typed.find('=') - start);
  const std::string_view nearest = nearest_name(names, bare);
  const auto hint = hints.find(bare);
  fail<UsageError>("{}unknown option '{}'; {}", source,
                   start == 2 ? fmt::format("⟦{}⟧", typed) : std::string(typed),
                   hint != hints.end() ? std::string(hint->second)
                   : nearest.empty()   ? fmt::format("see `⟦arcmix {} --help⟧`", name)
                                       : fmt::format("did you mean ⟦--{}⟧?", nearest));
}

Arguments::Arguments(const Syntax& syntax, const CommandLine& line) { read(syntax, line, ""); }

Arguments Arguments::of_config(const Syntax& syntax, const std::string& path) {
  Arguments arguments;
  arguments.read(syntax, {}, path);
  return arguments;
}

void Arguments::read(const Syntax& command, const CommandLine& line, std::string config) {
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
  if (parsed.count("config") > 0) config = parsed["config"].as<std::string>();
  if (!config.empty()) {
    const std::string text = read_small_file(config, kLargestConfig);
    std::istringstream stream{std::string(without_byte_order_mark(text))};
    parse_or_explain(command, config + ": ",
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
  return number_for(name, text(name), least, most);
}

GivenFormat Arguments::format() const {
  return given_format(
      has("format") ? std::optional(table_format_named(text("format"))) : std::nullopt,
      text("columns"));
}

Strings Arguments::paths() const { return has(kPaths) ? values_.at(kPaths) : Strings{"-"}; }

uint64_t number_for(std::string_view option, std::string_view digits, uint64_t least,
                    uint64_t most) {
  const char* end = digits.data() + digits.size();
  uint64_t value = 0;
  const auto parsed = std::from_chars(digits.data(), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end || value < least || value > most) {
    fail<UsageError>("⟦--{}⟧ must be a whole number from {} to {}, not '{}'", option, least, most,
                     digits);
  }
  return value;
}

size_t choice_for(std::string_view option, std::string_view value, Names names) {
  if (const auto index = find_name<size_t>(names, value)) return *index;
  const std::string guess = suggest_name(names, value, "");
  fail<UsageError>("⟦--{}⟧ must be {}, not '{}'{}{}", option, list_names(names), value,
                   guess.empty() ? "" : "; ", guess);
}

Format table_format_named(std::string_view name) {
  if (find_name<RawText>(kRawTextNames, name)) {
    fail<UsageError>("only `parse`, `tag` and `tokenise` read raw text; leave out ⟦--format {}⟧",
                     name);
  }
  return static_cast<Format>(choice_for("format", name, kFormatNames));
}

GivenFormat given_format(std::optional<Format> named, const std::string& columns) {
  if (columns.empty()) return named;
  if (named == Format::kTokens) fail<UsageError>("⟦--format tokens⟧ has no ⟦--columns⟧");
  check_column_list(columns);
  return {named, columns};
}

Option format_option() {
  return {"format", "NAME", list_names(kFormatNames) + " (default: recognised file by file)"};
}

Option columns_option() {
  return {"columns", "LIST", "the columns of any other table, like ID,FORM,_,XPOS,HEAD,DEPREL"};
}

Option force_option() {
  return {"force", "", "replace a file that would be kept, such as one that arcmix did not write"};
}

Option exceptions_option() {
  return {"exceptions", "FILE",
          "tokens to keep whole, one on each line, with a lemma and a UPOS after tabs if wanted"};
}

}  // namespace arcmix
