#pragma once

#include <map>
#include <string>

#include "corpus/sentence.h"

namespace arcmix {

/// Writes sentences in another format, and counts what that format has no place for.
class Converter {
 public:
  explicit Converter(Format target) : target_(target) {}

  void convert(const TextSentence& sentence, std::string& out);

  /// How many values or lines of each kind were left out.
  const std::map<std::string_view, uint64_t>& losses() const { return losses_; }

 private:
  void count_lost_fields(const Token& token);
  void count_lost_columns(const TextSentence& sentence, const Token& token);
  void lose(std::string_view what, bool lost) {
    if (lost) ++losses_[what];
  }

  Format target_;
  std::map<std::string_view, uint64_t> losses_;
};

}  // namespace arcmix
