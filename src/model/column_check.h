#pragma once

#include <tsl/robin_map.h>

#include <functional>
#include <span>

#include "model/model_file.h"

namespace arcmix {

/// Watches input for the lack of a column that a model relies on. Missing tags are an error; what
/// only makes the parse worse (lemmas, features, another tag set) is a warning, once for a file.
///
/// `_` is a fair value for many words, so a column counts as lacking only on words whose tag nearly
/// always had it in training, and only until the file shows it, or after a long run without.
class ColumnCheck {
 public:
  /// What one file has shown so far.
  struct History {
    ColumnSet shown;
    ColumnSet reported;
    std::array<size_t, kColumnNames.size()> words_lacking{};
    size_t tagged_words = 0;
    size_t unknown_tags = 0;
    bool reported_tags = false;
  };

  explicit ColumnCheck(const Description& model);

  /// Returns the warnings. `place` gives the sentence's `file:line` for a message.
  std::vector<std::string> check(std::span<const Token> tokens, History& history,
                                 const std::function<std::string()>& place) const;

 private:
  uint64_t hash_tags(std::string_view upos, std::string_view xpos) const;

  ColumnSet columns_;
  tsl::robin_map<uint64_t, ColumnSet> expected_by_tag_;
  ColumnSet expected_anywhere_;
};

}  // namespace arcmix
