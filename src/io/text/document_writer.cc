#include "io/text/document_writer.h"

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

/// A spreadsheet would run it. A lone sign, a dash or a signed number is harmless.
bool may_be_formula(std::string_view text) {
  if (text.size() < 2 || text.find_first_of("=+-@\t\r") != 0) return false;
  if (text.find_first_not_of('-') == text.npos) return false;
  const bool is_signed = text[0] == '+' || text[0] == '-';
  return !is_signed || text.find_first_not_of("0123456789.", 1) != text.npos;
}

void append_csv_text(std::string_view text, std::string& out) {
  if (text.empty()) return;
  out += may_be_formula(text) ? "\"'" : "\"";
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

/// Appends the records of one sentence.
class RecordDraft {
 public:
  RecordDraft(std::string_view text, Target target, std::string& out)
      : is_json_(target == Target::kJsonLines), out_(out) {
    if (!is_json_) return;
    append_json_text(text, out += R"({"text":)");
    out += R"(,"words":[)";
  }

  void add(const Row& word, std::optional<CharacterRange> range) {
    if (is_json_) out_ += words_ == 0 ? "{" : ",{";
    out_ += kPlaceForNumbers;
    number("id", ++words_);
    text("form", word.form);
    text("lemma", cell_value(word.lemma));
    text("upos", word.upos);
    text("xpos", word.xpos);
    text("feats", word.feats);
    number("head", word.head == kNoHead ? std::nullopt : std::optional<uint64_t>(word.head));
    text("label", word.label);
    number("start", range ? std::optional(range->start) : std::nullopt);
    number("end", range ? std::optional(range->end) : std::nullopt);
    out_ += is_json_ ? '}' : '\n';
  }

  void finish() const { out_ += is_json_ ? "]}" : ""; }

 private:
  void start_field(std::string_view name) const {
    out_ += ',';
    if (is_json_) out_.append("\"").append(name).append("\":");
  }
  void text(std::string_view name, std::string_view value) const {
    start_field(name);
    (is_json_ ? append_json_text : append_csv_text)(value, out_);
  }
  void number(std::string_view name, std::optional<uint64_t> value) const {
    start_field(name);
    out_ += value ? fmt::format_int(*value).c_str() : is_json_ ? "null" : "";
  }

  bool is_json_;
  std::string& out_;
  uint64_t words_ = 0;
};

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
    if (!token->broken.empty()) append_escaped(token->broken, item("SpacesInToken="));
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

void append_json_text(std::string_view text, std::string& out) {
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      out += fmt::format("\\u{:04x}", c + 0);
    } else {
      out.append(c == '"' || c == '\\' ? 1 : 0, '\\') += c;
    }
  }
  out += '"';
}

void draft_records(const Doc::Entry& sentence, Target target, std::string& out) {
  std::string text;
  for (const TextToken& token : sentence.text->tokens)
    text.append(token.form).append(token.after.empty() ? "" : " ");
  RecordDraft draft(trim_end(text), target, out);
  const Token* word = sentence.tokens.data();
  for (const TextToken& token : sentence.text->tokens) {
    for (uint32_t i = 0; i < token.words; ++i)
      draft.add(row_of(*word++), CharacterRange{token.start, token.end});
  }
  draft.finish();
}

void draft_records(const TextSentence& sentence, Target target, std::string& out) {
  Surface surface;
  surface.read(sentence);
  std::string text;
  for (const SurfaceToken& token : surface.tokens)
    text.append(token.form).append(token.gap == Gap::kNone ? "" : " ");
  RecordDraft draft(trim_end(text), target, out);
  const Row* word = sentence.tokens.data();
  for (const SurfaceToken& token : surface.tokens) {
    for (uint32_t i = 0; i < token.words; ++i) draft.add(*word++, token_range(token.misc));
  }
  draft.finish();
}

Opening opening_of(const TextSentence& sentence, bool starts_file) {
  Surface surface;
  surface.read(sentence);
  if (!starts_file && !surface.starts_document) return {std::nullopt, surface.starts_paragraph};
  const std::string_view id = find_comment(sentence, "newdoc id");
  return {DocumentHead{id.empty() ? printable(sentence.file) : std::string(id)}, true};
}

void DocumentWriter::open_document(const DocumentHead& head, std::string& out) {
  close_document(out);
  is_row_ = !head.fields.empty();
  in_document_ = paragraphs_ = 0;
  document_id_.clear();
  if (target_ == Target::kTable) {
    document_id_ = as_identifier(head.id);
    if (is_row_) document_id_ += row_ids_.suffix_for(document_id_);
  } else if (target_ == Target::kCsv) {
    append_csv_text(head.id, document_id_);
  } else {
    append_json_text(head.id, document_id_);
    // The row's own text is copied, so that no number in it is rounded.
    const std::string_view own =
        is_row_ ? trim(std::string_view(head.fields).substr(0, head.fields.size() - 1)) : "{";
    out.append(own).append(own == "{" ? "" : ",").append(kJsonSentences);
  }
}

void DocumentWriter::close_document(std::string& out) {
  // Without the byte order mark, spreadsheets take the text for a legacy encoding.
  if (!has_begun_ && target_ == Target::kCsv) out.append("\xEF\xBB\xBF").append(kCsvHeader) += '\n';
  if (has_begun_ && target_ == Target::kJsonLines) out += "]}\n";
  has_begun_ = true;
}

void DocumentWriter::add_sentence(std::string_view draft, bool starts_paragraph, std::string& out) {
  ++in_output_;
  ++in_document_;
  paragraphs_ += starts_paragraph ? 1 : 0;
  if (target_ == Target::kJsonLines && in_document_ > 1) out += ',';
  const std::string numbers =
      target_ == Target::kJsonLines ? fmt::format(R"("doc_id":{},"paragraph":{},"sentence":{})",
                                                  document_id_, paragraphs_, in_document_)
      : target_ == Target::kCsv ? fmt::format("{},{},{}", document_id_, paragraphs_, in_document_)
      : is_row_                 ? fmt::format("{}-{}", document_id_, in_document_)
                                : fmt::format("{}{}", id_prefix_, in_output_);
  std::string unjoined;
  std::string& lines = joins_ && !is_row_ ? unjoined : out;
  for (size_t place = 0; (place = draft.find(kPlaceForNumbers)) != draft.npos;
       draft.remove_prefix(place + 1)) {
    lines.append(draft.substr(0, place)).append(numbers);
  }
  lines += draft;
  if (!unjoined.empty()) joiner_.add(std::move(unjoined), in_document_ == 1, out);
}

void DocumentWriter::finish(std::string& out) {
  joiner_.finish(out);
  close_document(out);
}

}  // namespace arcmix
