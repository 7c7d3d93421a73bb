#include "arcmix/treebank.h"

#include <utility>

#include "api/tokens.h"
#include "corpus/reader.h"
#include "corpus/text_output.h"
#include "corpus/writer.h"

namespace arcmix {
namespace {

/// Writes the tokens over the sentence's source, unless the words are no longer those that it had.
bool write_over_source(const Sentence& sentence, std::vector<Token> tokens, size_t malt_width,
                       Arena& arena, std::string& out) {
  TextSentence text;
  for (std::string_view rest = sentence.source; !rest.empty();) {
    const size_t length = std::min(rest.find('\n'), rest.size() - 1);
    text.add_line(rest.substr(0, length));
    rest.remove_prefix(length + 1);
  }
  std::vector<std::string> faults;
  split_words(text, {sentence.source_format, true, 0}, Heads::kIgnored, faults, arena);
  if (!faults.empty() || !std::ranges::equal(text.tokens, tokens, {}, &Token::form, &Token::form)) {
    return false;
  }
  Rewrite rewrite;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& was = text.tokens[i];
    Token& now = tokens[i];
    now.line = was.line;
    rewrite.lemmas |= now.lemma != was.lemma;
    rewrite.tags |= now.upos != was.upos || now.xpos != was.xpos || now.feats != was.feats;
    rewrite.tree |= now.head != was.head || now.label != was.label;
  }
  text.tokens = std::move(tokens);
  if (text.format == Format::kMalt) text.columns = malt_width;
  write_back(text, rewrite, out);
  return true;
}

size_t widest_in_malt(const std::vector<Sentence>& sentences, std::optional<Format> format) {
  size_t width = 1;
  for (const Sentence& sentence : sentences) {
    if (format.value_or(sentence.source_format) != Format::kMalt) continue;
    width = std::max(width, malt_columns(to_tokens(sentence)));
  }
  return width;
}

}  // namespace

std::vector<Sentence> read_treebank(const std::string& path, std::optional<Format> format) {
  std::vector<Sentence> sentences;
  TextReader reader({path}, {format, Heads::kInRange});
  for (TextSentence text; reader.next_with_words(text);) {
    Sentence& sentence = sentences.emplace_back();
    for (const Token& token : text.tokens) sentence.words.push_back(to_word(token));
    write_back(text, {}, sentence.source);
    sentence.source.pop_back();  // The blank line after it.
    sentence.source_format = text.format;
  }
  return sentences;
}

void write_treebank(const std::string& path, const std::vector<Sentence>& sentences,
                    std::optional<Format> format) {
  TextOutput output(path);
  Arena arena(size_t{1} << 16);
  std::string text;
  const size_t malt_width = widest_in_malt(sentences, format);
  for (const Sentence& sentence : sentences) {
    const std::vector<Token> tokens = to_tokens(sentence);
    if (tokens.empty()) continue;
    const Format target = format.value_or(sentence.source_format);
    if (target != sentence.source_format ||
        !write_over_source(sentence, tokens, malt_width, arena, text)) {
      write_tokens(tokens, target, malt_width, text);
    }
    if (text.size() >= TextOutput::kLargePiece) output.write(std::exchange(text, {}));
  }
  output.write(text);
  output.commit();
}

}  // namespace arcmix
