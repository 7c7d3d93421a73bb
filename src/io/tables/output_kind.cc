#include "io/tables/output_kind.h"

#include <filesystem>
#include <set>

#include "base/archive.h"
#include "base/error.h"
#include "base/unicode.h"
#include "io/files/text_or_table.h"
#include "io/tables/reader.h"

namespace arcmix {
namespace {

constexpr std::array<std::string_view, 8> kOutputKindNames{
    "a model",  "a checkpoint", "an encoded corpus", "a training log",
    "a report", "a treebank",   "a table",           "running text"};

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
  if (content == Content::kText && is_utf8(start.substr(0, start.rfind('\n')))) {
    return OutputKind::kText;
  }
  return content == Content::kTable ? std::optional(OutputKind::kAnyTable) : std::nullopt;
}

/// Whether `output` and then `inputs` are just what a pattern such as `a*.conllu` gives.
bool is_first_of_pattern(const std::filesystem::path& output,
                         const std::vector<std::string>& inputs) {
  std::string start = output.filename().string();
  std::set<std::filesystem::path> given{output};
  for (const std::filesystem::path input : inputs) {
    const std::string name = input.filename().string();
    // The shell's order depends on the locale.
    if (input < output && ascii_lower(input.string()) < ascii_lower(output.string())) return false;
    start.erase(std::ranges::mismatch(start, name).in1, start.end());
    given.insert(input);
  }
  std::set<std::filesystem::path> matches;
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(output.parent_path() / ".", unreadable)) {
    const std::filesystem::path name = entry.path().filename();
    if (!name.string().starts_with(start) || name.string().starts_with('.')) continue;
    if (name.extension() == output.extension()) matches.insert(output.parent_path() / name);
  }
  return matches == given;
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

bool would_be_replaced(const std::string& path) {
  std::error_code absent;
  return !names_open_file(path) && std::filesystem::file_size(path, absent) > 0 && !absent;
}

bool holds_kind(const std::string& path, OutputKind kind) {
  try {
    if (kind == OutputKind::kModel) return is_kind(File::open(path), FileKind::kModel);
    if (kind == OutputKind::kCheckpoint) return is_kind(File::open(path), FileKind::kCheckpoint);
    if (kind == OutputKind::kCorpus) return is_kind(File::open(path), FileKind::kCorpus);
    if (kind != OutputKind::kTable) return kind_of_text(path) == kind;
    return kind_of_text(path) == OutputKind::kAnyTable && !first_words_of(path).empty();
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
  require_replaceable(path, given.columns.empty() ? OutputKind::kTable : OutputKind::kAnyTable,
                      force);
  if (force || !would_be_replaced(path) || inputs.empty()) return;
  if (!is_first_of_pattern(path, inputs) || starts_with_same_words(path, inputs[0])) return;
  refuse_to_replace(path,
                    "this file has other sentences, and seems to be the first of the inputs, as "
                    "when a pattern like *.conllu follows ⟦--output⟧");
}

void require_input_was_meant(const std::string& path, const std::vector<std::string>& inputs,
                             bool force) {
  if (force || inputs != std::vector<std::string>{"-"} || !would_be_replaced(path)) return;
  refuse_to_replace(path, "standard input has no words, so this file would be emptied");
}

}  // namespace arcmix
