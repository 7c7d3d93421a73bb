// An output replaces only an empty file, or one of its own kind.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/format.h"

namespace arcmix {

enum class OutputKind : uint8_t {
  kModel,
  kCheckpoint,
  kCorpus,
  kLog,
  kPage,
  kTable,     // With IDs or trees, so that it is no other list of words and numbers.
  kAnyTable,  // Even one that has neither, or whose columns have to be named.
};

/// How every line of a training log begins.
constexpr std::string_view kLogLineStart = R"({"stage":)";

/// Up to `bytes` of a file's text, unzipped.
std::string start_of(const std::string& path, size_t bytes);

/// Whether `path` is a regular file with bytes in it, which writing would replace. An open file
/// such as `/dev/fd/3` is only added to.
bool would_be_replaced(const std::string& path);

/// Judges the file at `path` by its first bytes, and never by its name.
bool holds_kind(const std::string& path, OutputKind kind);

/// Throws UsageError, with `cause` and the advice to use `--force`.
[[noreturn]] void refuse_to_replace(const std::string& path, std::string_view cause);

/// Unless `force`, refuses a file that would be replaced and is of another kind.
void require_replaceable(const std::string& path, OutputKind kind, bool force);

/// The same for a table made from `inputs`.
void require_replaceable_table(const std::string& path, const std::vector<std::string>& inputs,
                               const GivenFormat& given, bool force);

/// Running text has no mark of its kind, so it replaces only a file that begins with `start`, as
/// an earlier output of the same command does.
void require_replaceable_text(const std::string& path, std::string_view start, bool force);

/// Refuses what looks like `--output *.conllu`, where the shell has made the first input the
/// output. `next` are the paths that stand right after `output` on the command line.
void refuse_first_of_pattern(const std::string& output, const std::vector<std::string>& next);

/// For a command that found no words. If it read standard input, the output was more likely meant
/// as its input than to be emptied.
void require_input_was_meant(const std::string& path, const std::vector<std::string>& inputs,
                             bool force);

}  // namespace arcmix
