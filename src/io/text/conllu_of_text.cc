#include "io/text/conllu_of_text.h"

#include <fmt/format.h>
#include "base/characters.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "io/tables/confidence.h"
#include "io/tables/spacing.h"

namespace arcmix {
namespace {

void append_misc_cell(const TextToken* token, bool offsets, WordProbabilities probabilities,
                      std::string& out) {
  const size_t start = out.size();
  append_misc(token, offsets, probabilities, out);
  if (out.size() == start) out += '_';
}

/// All but MISC.
void append_columns(size_t id, const Token& word, std::string& out) {
  const Row row = row_of(word);
  const fmt::format_int own(id);
  const fmt::format_int head(row.head);
  append_cells(
      std::array<std::string_view, 9>{{{own.data(), own.size()},
                                       row.form,
                                       row.lemma,
                                       row.upos,
                                       row.xpos,
                                       row.feats,
                                       {head.data(), row.head == kNoHead ? 0 : head.size()},
                                       row.label,
                                       {}}},
      out);
}

}  // namespace

void append_opening(const SplitSentence& sentence, std::string_view document_id, std::string& out) {
  if (sentence.starts_document) {
    out.append(document_id.empty() ? "# newdoc" : "# newdoc id = ").append(document_id) += '\n';
  }
  if (sentence.starts_paragraph) out += "# newpar\n";
  out += "# sent_id = ";
}

void append_text_comments(const Doc::Entry& sentence, std::string& out) {
  out += "# text = ";
  for (const TextToken& token : sentence.text->tokens) {
    out += token.form;
    out.append(&token == &sentence.text->tokens.back() ? "\n" : token.after.empty() ? "" : " ");
  }
  if (const Probability sure = sentence.changed.confidence.sentence; sure != kNoProbability) {
    out += fmt::format("# {} = {}\n", kConfidenceComment, probability_text(sure));
  }
}

void append_misc(const TextToken* token, bool offsets, WordProbabilities probabilities,
                 std::string& out) {
  const size_t start = out.size();
  const auto item = [&](std::string_view name) -> std::string& {
    return out.append(out.size() > start ? "|" : "").append(name);
  };
  if (token != nullptr) {
    // A document's end is spelt out, or it would read as a treebank's, which stands for a line
    // break. And no document may start after a SpaceAfter=No, as one will when outputs are joined.
    if (token->after.empty() && !token->ends_document) {
      item("SpaceAfter=No");
    } else if (token->after != " " || token->ends_document) {
      append_escaped(token->after, item("SpacesAfter="));
    }
    if (!token->before.empty()) append_escaped(token->before, item("SpacesBefore="));
    if (offsets) item("TokenRange=") += fmt::format("{}:{}", token->start, token->end);
  }
  if (probabilities.head != kNoProbability)
    item(kHeadField) += probability_text(probabilities.head);
  if (probabilities.label != kNoProbability) {
    item(kLabelField) += probability_text(probabilities.label);
  }
}

void append_range(const TextToken& token, size_t first_word, bool offsets, std::string& out) {
  out += fmt::format("{}-{}\t{}\t_\t_\t_\t_\t_\t_\t_\t", first_word, first_word + token.words - 1,
                     token.form);
  append_misc_cell(&token, offsets, {}, out);
}

void append_words(const Doc::Entry& sentence, bool offsets, std::string& out) {
  const std::span<const WordProbabilities> sure = sentence.changed.confidence.words;
  size_t word = 0;
  for (const TextToken& token : sentence.text->tokens) {
    if (token.words > 1) {
      append_range(token, word + 1, offsets, out);
      out += '\n';
    }
    for (const size_t end = word + token.words; word < end; ++word) {
      append_columns(word + 1, sentence.tokens[word], out);
      append_misc_cell(token.words == 1 ? &token : nullptr, offsets,
                       sure.empty() ? WordProbabilities() : sure[word], out);
      out += '\n';
    }
  }
  out += '\n';
}

std::string on_one_line(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace(line, '\n', ' ');
  std::ranges::replace(line, '\t', ' ');
  return line;
}

std::string as_identifier(std::string_view name) {
  std::string identifier;
  while (!name.empty()) {
    const auto [character, bytes] = decode(name);
    const bool is_plain = character != kMalformed && character != '%' && character != '/' &&
                          visibility_of(character) == Visibility::kVisible;
    for (const char byte : name.substr(0, bytes)) {
      identifier +=
          is_plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<uint8_t>(byte));
    }
    name.remove_prefix(bytes);
  }
  return identifier;
}

}  // namespace arcmix
