#pragma once

#include <map>
#include <string>

#include "io/tables/input_watch.h"

namespace arcmix {

/// Writes sentences in another format, and counts what that format has no place for.
class Converter {
 public:
  using Losses = std::map<std::string, uint64_t, std::less<>>;

  /// Sentences that are in the target format keep their number of columns, unless they will stand
  /// among others that are `mixed`.
  explicit Converter(Format target, bool mixed = false) : target_(target), mixed_(mixed) {}

  void convert(const TextSentence& sentence, std::string& out);

  // For a caller that writes only the tokens by itself.

  /// Counts the token's fields that the target has no column for.
  void count_lost_fields(const Row& token);
  /// Counts the columns that only the sentence's own format has, unless they just repeat a field.
  void count_lost_columns(const TextSentence& sentence, const Row& token);
  /// Counts all that the sentence has apart from its tokens, but copies any `comments` there.
  void count_all_but_tokens(const TextSentence& sentence, std::string* comments = nullptr);

  /// Once for each kind.
  void report_losses(const Warn& warn) const;
  /// How many values or lines of each kind were left out.
  const Losses& losses() const { return losses_; }

 private:
  void rearrange_as_conllu(const TextSentence& sentence, std::string& out);
  void lose(std::string_view what, bool lost);

  Format target_;
  bool mixed_;
  Losses losses_;
};

}  // namespace arcmix
