#include "corpus/converter.h"

#include "corpus/columns.h"
#include "corpus/writer.h"

namespace arcmix {

void Converter::convert(const TextSentence& sentence, std::string& out) {
  if (sentence.format == target_) return write_back(sentence, {}, out);
  auto token = sentence.tokens.begin();
  for (size_t index = 0; index < sentence.line_count(); ++index) {
    const std::string_view line = trim(sentence.line(index));
    if (token != sentence.tokens.end() && token->line == index) {
      count_lost_fields(*token);
      count_lost_columns(sentence, *token++);
    } else if (!line.starts_with('#')) {
      lose("ranges and empty nodes", !line.empty());
    } else if (target_ == Format::kConllU && !sentence.tokens.empty()) {
      out.append(line) += '\n';
    } else {
      lose("comments", true);  // We read them in any CoNLL file, but other programs do not.
    }
  }
  // Later sentences may fill more columns than this one, so only bare words get fewer than all.
  const size_t malt_width = sentence.from_one_line ? 1 : column_plan(Format::kMalt).most_columns;
  if (!sentence.tokens.empty()) write_tokens(sentence.tokens, target_, malt_width, out);
}

void Converter::count_lost_fields(const Token& token) {
  const bool words_only = target_ == Format::kTokens;
  const bool one_tag = target_ == Format::kMalt || target_ == Format::kConll08;
  lose("LEMMA", !token.lemma.empty() && (words_only || target_ == Format::kMalt));
  lose("UPOS", !token.upos.empty() && (words_only || (one_tag && !token.xpos.empty())));
  lose("XPOS", !token.xpos.empty() && words_only);
  lose("FEATS", !token.feats.empty() && (words_only || one_tag));
  lose("HEAD", token.head != kNoHead && words_only);
  lose("DEPREL", !token.label.empty() && words_only);
  lose("spaces in words (written as _)", words_only && token.form.find(' ') != token.form.npos);
}

/// The columns that only the sentence's own format has.
void Converter::count_lost_columns(const TextSentence& sentence, const Token& token) {
  const Columns columns(sentence.line(token.line), sentence.tab_separated);
  const auto filled = [&](size_t column) { return !columns.value(column).empty(); };
  if (sentence.format == Format::kConllU) {
    lose("DEPS", filled(8));
    lose("MISC", filled(9));
  } else if (sentence.format == Format::kConllX) {
    lose("PHEAD and PDEPREL", filled(8) || filled(9));
  } else if (sentence.format == Format::kConll08) {
    lose("unsplit words and their tags", columns[1] != token.form || columns[3] != token.xpos);
    lose("predicates and their arguments", filled(10));
  }
}

}  // namespace arcmix
