#pragma once

#include "io/tables/sentence.h"

namespace arcmix {

/// That of the last such comment before the sentence's first word; empty if there is none.
inline std::string_view find_comment(const TextSentence& sentence, std::string_view name) {
  for (size_t index = sentence.tokens.empty() ? 0 : sentence.tokens[0].line; index-- > 0;) {
    if (const auto value = comment_value(sentence.line(index), name)) return *value;
  }
  return {};
}

}  // namespace arcmix
