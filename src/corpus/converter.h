#pragma once

#include <map>
#include <string>

#include "corpus/sentence.h"

namespace arcmix {

/// Writes sentences in another format, and counts what that format has no place for.
class Converter {
 public:
  using Losses = std::map<std::string, uint64_t, std::less<>>;

  /// Sentences that are in the target format keep their number of columns, unless they will stand
  /// among others that are `mixed`.
  explicit Converter(Format target, bool mixed = false) : target_(target), mixed_(mixed) {}

  void convert(const TextSentence& sentence, std::string& out);

  /// How many values or lines of each kind were left out.
  const Losses& losses() const { return losses_; }

 private:
  void rearrange_as_conllu(const TextSentence& sentence, std::string& out);
  void count_lost_fields(const Token& token);
  void count_lost_columns(const TextSentence& sentence, const Token& token);
  void lose(std::string_view what, bool lost);

  Format target_;
  bool mixed_;
  Losses losses_;
};

}  // namespace arcmix
