#include "eval/passage.h"

#include "base/characters.h"
#include "base/unicode.h"

namespace arcmix {
namespace {

struct Multiword {
  std::string_view form;
  size_t last_word;
};

/// The range that opens at a word (from 0), if one stands between it and the word before.
std::optional<Multiword> multiword_at(const TextSentence& sentence, size_t word) {
  const std::vector<Row>& tokens = sentence.tokens;
  for (size_t line = word == 0 ? 0 : tokens[word - 1].line + 1; line < tokens[word].line; ++line) {
    if (sentence.layout->is_comment(sentence.line(line))) continue;
    const WordFields cells(sentence.line(line), *sentence.layout);
    const std::string_view id = cells[WordField::kId];
    const size_t dash = id.find('-');
    if (dash == std::string_view::npos || parse_index(id.substr(0, dash)) != word + 1) continue;
    const size_t last = parse_index(id.substr(dash + 1)).value_or(0);
    if (last > word && last <= tokens.size() && !cells[WordField::kForm].empty()) {
      return Multiword{cells[WordField::kForm], last - 1};
    }
  }
  return std::nullopt;
}

}  // namespace

void Passage::clear() {
  text.clear();
  sentence_spans.clear();
  token_spans.clear();
  words.clear();
}

bool Passage::extend(TextReader& reader) {
  const size_t number = sentence_spans.size();
  if (number == sentences_.size()) sentences_.emplace_back();
  if (!reader.next_with_words(sentences_[number])) return false;
  const TextSentence& added = sentences_[number];
  const size_t start = text.size();
  const size_t first_word = words.size();
  for (size_t word = 0; word < added.tokens.size();) {
    const std::optional<Multiword> multiword = multiword_at(added, word);
    const TextSpan span =
        add_token(multiword ? multiword->form : added.tokens[word].form, multiword.has_value());
    for (const size_t last = multiword ? multiword->last_word : word; word <= last; ++word) {
      const Row& token = added.tokens[word];
      const size_t head = token.head == 0         ? PlacedWord::kOnRoot
                          : token.head == kNoHead ? words.size()
                                                  : first_word + token.head - 1;
      words.push_back({&token, span, multiword.has_value(), number, head});
    }
  }
  sentence_spans.push_back({start, text.size()});
  return true;
}

TextSpan Passage::add_token(std::string_view form, bool is_multiword) {
  const size_t start = text.size();
  text += without_spaces(form);
  if (is_multiword && text.size() == start) text += form;  // Its words are found by its extent.
  return token_spans.emplace_back(TextSpan{start, text.size()});
}

std::string without_spaces(std::string_view form) {
  std::string kept;
  for (std::string_view rest = form; !rest.empty(); rest.remove_prefix(decode(rest).bytes)) {
    const auto [character, bytes] = decode(rest);
    if (character == kMalformed || visibility_of(character) == Visibility::kVisible) {
      kept += rest.substr(0, bytes);
    }
  }
  return kept;
}

}  // namespace arcmix
