#include "io/tables/output_kind.h"

#include <filesystem>

#include <glob.h>
#include "base/archive.h"
#include "base/error.h"
#include "base/unicode.h"
#include "io/files/text_or_table.h"
#include "io/tables/reader.h"

namespace arcmix {
namespace {

constexpr std::array<std::string_view, 7> kOutputKindNames{
    "a model",    "a checkpoint", "an encoded corpus", "a training log", "a report",
    "a treebank", "a table"};

/// Throws if the file is no table that can be read.
std::vector<std::string> first_words_of(const std::string& path) {
  TextSentence sentence;
  TextReader(LineReader(File::open(path)), {}).next_with_words(sentence);
  std::vector<std::string> words;
  for (const Row& token : sentence.tokens) words.emplace_back(token.form);
  return words;
}

std::optional<OutputKind> kind_of_text(const std::string& path) {
  constexpr size_t kPageHeadBytes = 4096;
  LineReader lines(File::open(path));
  const Content content = content_of(lines);
  while (lines.unread().size() < kPageHeadBytes && lines.fill()) {
  }
  const std::string_view start = lines.unread();
  // A full disk may have cut a log's first line anywhere.
  if (!start.empty() && kLogLineStart.starts_with(start.substr(0, kLogLineStart.size()))) {
    return OutputKind::kLog;
  }
  if (start.starts_with("<!DOCTYPE html>") && start.find("<title>arcmix") != start.npos) {
    return OutputKind::kPage;
  }
  return content == Content::kTable ? std::optional(OutputKind::kAnyTable) : std::nullopt;
}

/// The narrowest pattern with one `*` in each step that matches all the paths, if they are equally
/// deep.
std::string pattern_for(const std::vector<std::filesystem::path>& paths) {
  std::vector<std::vector<std::string>> steps;
  for (const std::filesystem::path& path : paths) {
    if (steps.emplace_back(path.begin(), path.end()).size() != steps[0].size()) return "";
  }
  std::filesystem::path pattern;
  for (size_t depth = 0; depth < steps[0].size(); ++depth) {
    const std::string& first = steps[0][depth];
    size_t front = first.size();
    size_t back = first.size();
    size_t shortest = first.size();
    for (const std::vector<std::string>& other : steps) {
      const std::string& name = other[depth];
      front = std::min<size_t>(front, std::ranges::mismatch(first, name).in1 - first.begin());
      back = std::min<size_t>(
          back, std::mismatch(first.rbegin(), first.rend(), name.rbegin(), name.rend()).first -
                    first.rbegin());
      shortest = std::min(shortest, name.size());
    }
    back = std::min(back, shortest - front);
    pattern /= front == first.size()
                   ? first
                   : first.substr(0, front) + '*' + first.substr(first.size() - back);
  }
  return pattern;
}

/// Whether `output` and then the first of `next` are just what some pattern gives.
bool is_first_of_pattern(const std::filesystem::path& output,
                         const std::vector<std::string>& next) {
  std::vector<std::filesystem::path> given{output};
  for (const std::filesystem::path path : next) {
    if (path.extension() != output.extension()) break;
    // The shell's order depends on the locale.
    if (path < output && ascii_lower(path.string()) < ascii_lower(output.string())) return false;
    given.push_back(path);
  }
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> freed(&found, globfree);
  return given.size() > 1 && glob(pattern_for(given).c_str(), 0, nullptr, &found) == 0 &&
         found.gl_pathc == given.size();
}

/// Whether its first sentence has IDs, a tree or a place for one. Throws if the file is no table
/// that can be read.
bool opens_like_treebank(const std::string& path) {
  TextSentence sentence;
  TextReader reader(LineReader(File::open(path)), {.heads = Heads::kPartial});
  if (!reader.next_with_words(sentence)) return false;
  const bool has_empty_cells = sentence.all_text().find("\t_") != std::string_view::npos;
  return sentence.format != Format::kMalt || has_empty_cells ||
         std::ranges::count(sentence.tokens, 0, &Row::head) > 0;
}

/// Whether what is made of it may be a table that does not.
bool may_give_bare_table(const std::string& input, const GivenFormat& given) {
  if (!given.columns.empty() || given.format == Format::kMalt) return true;
  if (!given.is_open()) return false;
  std::error_code absent;
  try {
    return !std::filesystem::is_regular_file(input, absent) || !opens_like_treebank(input);
  } catch (const Error&) {
    return false;
  }
}

bool is_empty_gzip(const std::string& path) {
  try {
    return is_named_as_gzip(path) && start_of(path, 1).empty();
  } catch (const Error&) {
    return false;
  }
}

/// As an earlier output of the same command does.
bool starts_with_same_words(const std::string& output, const std::string& input) {
  try {
    return first_words_of(output) == first_words_of(input);
  } catch (const Error&) {
    return true;  // The input is no table, so no pattern for tables gave it.
  }
}

}  // namespace

std::string start_of(const std::string& path, size_t bytes) {
  LineReader lines(File::open(path));
  while (lines.unread().size() < bytes && lines.fill()) {
  }
  return std::string(lines.unread().substr(0, bytes));
}

bool would_be_replaced(const std::string& path) {
  std::error_code absent;
  return !names_open_file(path) && std::filesystem::file_size(path, absent) > 0 && !absent &&
         !is_empty_gzip(path);
}

bool holds_kind(const std::string& path, OutputKind kind) {
  try {
    if (kind == OutputKind::kModel) return is_kind(File::open(path), FileKind::kModel);
    if (kind == OutputKind::kCheckpoint) return is_kind(File::open(path), FileKind::kCheckpoint);
    if (kind == OutputKind::kCorpus) return is_kind(File::open(path), FileKind::kCorpus);
    if (kind != OutputKind::kTable) return kind_of_text(path) == kind;
    return kind_of_text(path) == OutputKind::kAnyTable && opens_like_treebank(path);
  } catch (const Error&) {
    return false;
  }
}

void refuse_to_replace(const std::string& path, std::string_view cause) {
  fail<UsageError>("{}: {}; ⟦--force⟧ replaces it", path, cause);
}

void require_replaceable(const std::string& path, OutputKind kind, bool force) {
  if (force || !would_be_replaced(path) || holds_kind(path, kind)) return;
  refuse_to_replace(path, fmt::format("this file is not {}, and would be destroyed",
                                      kOutputKindNames[index_of(kind)]));
}

void require_replaceable_table(const std::string& path, const std::vector<std::string>& inputs,
                               const GivenFormat& given, bool force) {
  if (force || !would_be_replaced(path)) return;
  const bool is_bare = may_give_bare_table(inputs.front(), given);
  require_replaceable(path, is_bare ? OutputKind::kAnyTable : OutputKind::kTable, false);
}

void require_replaceable_text(const std::string& path, std::string_view start, bool force) {
  if (force || !would_be_replaced(path)) return;
  if (!start.empty() && start_of(path, start.size()) == start) return;
  refuse_to_replace(path, "this file does not begin as the output does, and would be destroyed");
}

void refuse_first_of_pattern(const std::string& output, const std::vector<std::string>& next) {
  if (!would_be_replaced(output) || !is_first_of_pattern(output, next)) return;
  if (starts_with_same_words(output, next[0])) return;
  refuse_to_replace(output,
                    "this file has other sentences, and seems to be the first of the inputs, as "
                    "when a pattern like *.conllu follows ⟦--output⟧");
}

void require_input_was_meant(const std::string& path, const std::vector<std::string>& inputs,
                             bool force) {
  if (force || inputs != std::vector<std::string>{"-"} || !would_be_replaced(path)) return;
  refuse_to_replace(path, "standard input has no words, so this file would be emptied");
}

}  // namespace arcmix
