#pragma once

#include "io/tables/sentence.h"

namespace arcmix {

/// The value, if the line is `# name = value`.
inline std::optional<std::string_view> comment_value(std::string_view line, std::string_view name) {
  line = trim(line);
  for (const std::string_view part : {std::string_view("#"), name, std::string_view("=")}) {
    if (!line.starts_with(part)) return std::nullopt;
    line = trim(line.substr(part.size()));
  }
  return line;
}

/// That of the last such comment before the sentence's first word; empty if there is none.
inline std::string_view find_comment(const TextSentence& sentence, std::string_view name) {
  for (size_t index = sentence.tokens.empty() ? 0 : sentence.tokens[0].line; index-- > 0;) {
    if (const auto value = comment_value(sentence.line(index), name)) return *value;
  }
  return {};
}

}  // namespace arcmix
