#pragma once

#include <tsl/robin_map.h>

#include <functional>
#include <span>

#include "model/foreign_tags.h"

namespace arcmix {

/// Watches input for what a model relies on. A model with a tagger lacks nothing, and tags again
/// what is in another tag set. For any other, no tags or foreign ones are an error; what only makes
/// the parse a little worse (gaps in the tags, no lemmas or features) is a warning, once for a
/// file.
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
    ForeignTags::Evidence tags{};
    bool reported_tags = false;
  };

  /// Gives the sentence's `file:line` for a message.
  using Place = std::function<std::string()>;

  explicit ColumnCheck(const ModelSpec& model);

  /// Empties the tags that the model is to replace, and returns the warnings.
  std::vector<std::string> check(std::span<Row> tokens, Evidence& evidence,
                                 const Place& place) const;

 private:
  void check_columns(std::span<const Row> tokens, Evidence& evidence, const Place& place,
                     std::vector<std::string>& warnings) const;
  uint64_t hash_tags(std::string_view upos, std::string_view xpos) const;

  bool has_tagger_;
  ColumnSet columns_;
  ForeignTags foreign_;
  tsl::robin_map<uint64_t, ColumnSet> expected_by_tag_;
  ColumnSet expected_anywhere_;
};

}  // namespace arcmix
