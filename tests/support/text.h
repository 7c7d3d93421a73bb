// Reading text that a test spells out. Messages call its file `in`.
#pragma once

#include "io/tables/reader.h"
#include "io/tables/writer.h"
#include "support/files.h"

namespace arcmix {

inline std::vector<TextSentence> read_all(std::string_view text, const ReadOptions& options = {}) {
  const Folder folder;
  TextReader reader({folder.write("in", text)}, options);
  std::vector<TextSentence> sentences;
  for (TextSentence sentence; reader.next(sentence); sentence = {}) {
    sentences.push_back(std::exchange(sentence, {}));
  }
  return sentences;
}

inline std::string written_back(std::string_view text, const ReadOptions& options = {}) {
  std::string out;
  for (const TextSentence& sentence : read_all(text, options)) write_back(sentence, {}, out);
  return out;
}

inline std::string refusal_of(std::string_view text) {
  return error_of([&] { read_all(text); });
}

inline std::vector<std::string> warnings_of(std::string_view text, ReadOptions options = {}) {
  std::vector<std::string> warnings;
  options.warn = [&](const std::string& warning) { warnings.push_back(warning); };
  read_all(text, options);
  return warnings;
}

inline std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string out;
  for (const char byte : text) out += byte == from ? to : std::string_view(&byte, 1);
  return out;
}

}  // namespace arcmix
