#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>
#include "stages/model_spec.h"
#include "stages/tokeniser/graphemes.h"

namespace arcmix {

/// The tokens that a user wants kept whole, some of them with their lemmas. An entry that names a
/// UPOS only gives a lemma, to the words that have that tag.
class WholeTokens {
 public:
  static constexpr size_t kMostTokenBytes = 256;

  /// The lines of a file, each a token and perhaps a lemma and a UPOS, after tabs. Throws
  /// `file:line: cause`.
  static std::vector<std::string> read(const std::string& path);
  /// They come after any that the model has, and win over those. Throws if it has no tokeniser.
  static void add(std::span<const std::string> lines, ModelSpec& model,
                  std::string_view model_name);

  /// Those in the tokeniser's settings. Throws if they are damaged.
  explicit WholeTokens(const ModelSpec& model);

  /// Keeps each one whole where it is no part of a longer word. The longest wins.
  void find_in(Graphemes& text) const;
  /// As in Lexeme.
  std::string_view lemmas_of(std::string_view typed) const;

 private:
  std::string key_of(std::string_view typed) const;
  const std::string* find(std::string_view typed) const;
  /// Of the key with its first letter made small, as for the start of a sentence.
  const std::string* find_uncapitalised(std::string_view key) const;
  bool try_to_keep(Graphemes& text, Range token) const;

  const Alphabet& alphabet_;
  tsl::robin_map<std::string, std::string> lemmas_;  // By the token's folded form.
  tsl::robin_set<uint64_t> hashes_;                  // Of their graphemes.
  std::vector<int> lengths_;  // Of those that are no plain words, descending.
};

}  // namespace arcmix
