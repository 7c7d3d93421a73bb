#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <functional>
#include <span>

#include "stages/model_spec.h"

namespace arcmix {

/// Watches input for what a model relies on. No tags at all is an error; what only makes the parse
/// worse (gaps in the tags, another tag set, no lemmas or features) is a warning, once for a file.
/// A model with a tagger lacks nothing, but it keeps the tags that it is given.
///
/// `_` is a fair value for many words, so a column counts as lacking only on words whose tag nearly
/// always had it in training, and only until the file shows it, or after a long run without.
class ColumnCheck {
 public:
  /// What one file has shown so far.
  struct Evidence {
    ColumnSet shown;
    ColumnSet reported;
    ColumnSet reported_gaps;
    std::array<size_t, kColumnNames.size()> words_lacking{};
    size_t tagged_words = 0;
    size_t foreign_tags = 0;
    bool reported_tags = false;
  };

  /// Gives the sentence's `file:line` for a message.
  using Place = std::function<std::string()>;

  explicit ColumnCheck(const ModelSpec& model);

  /// Returns the warnings.
  std::vector<std::string> check(std::span<const Token> tokens, Evidence& evidence,
                                 const Place& place) const;

  /// Whether the model reads either tag, and has never seen it.
  bool is_foreign(std::string_view upos, std::string_view xpos) const;

 private:
  void check_columns(std::span<const Token> tokens, Evidence& evidence, const Place& place,
                     std::vector<std::string>& warnings) const;
  bool shows_another_tag_set(std::span<const Token> tokens, Evidence& evidence) const;
  uint64_t hash_tags(std::string_view upos, std::string_view xpos) const;

  bool has_tagger_;
  ColumnSet columns_;
  tsl::robin_set<uint64_t> known_tags_;  // Hashed with their column.
  tsl::robin_map<uint64_t, ColumnSet> expected_by_tag_;
  ColumnSet expected_anywhere_;
};

}  // namespace arcmix
