#include "corpus/writer.h"

#include "corpus/columns.h"

namespace arcmix {
namespace {

/// The new values of some of a line's columns.
class Cells {
 public:
  /// Lines are padded to `width` columns.
  explicit Cells(size_t width) : width_(width) {}

  /// The line grows to hold the column if `needed`.
  void set(size_t column, std::string_view value, bool needed = true) {
    if (column == ColumnPlan::kNone) return;
    values_[column] = value.empty() ? "_" : value;
    if (needed) width_ = std::max(width_, column + 1);
  }

  void set_number(size_t column, int64_t number) {
    if (number < 0) return set(column, {});
    auto& digits = digits_[column == 0 ? 0 : 1];
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    set(column, {digits.data(), end});
  }

  void set_tags(const ColumnPlan& plan, const Token& token) {
    const bool one_tag_column = plan.upos == ColumnPlan::kNone;
    set(plan.upos, token.upos);
    set(plan.xpos, one_tag_column && token.xpos.empty() ? token.upos : token.xpos);
    set(plan.feats, token.feats);
  }

  /// Appends `line` with the new values in place of its own.
  void write_over(std::string_view line, bool tab_separated, std::string& out) const {
    size_t column = 0;
    const auto write = [&](std::string_view old_value) {
      const bool replaced = column < values_.size() && !values_[column].empty();
      out += replaced ? values_[column] : old_value.empty() ? "_" : old_value;
      out += '\t';
      ++column;
    };
    for_each_column(line, tab_separated, write);
    while (column < width_) write({});
    out.back() = '\n';
  }

 private:
  std::array<std::string_view, 11> values_;
  std::array<std::array<char, 20>, 2> digits_{};  // For the ID and for the head.
  size_t width_;
};

void write_other_line(const TextSentence& sentence, std::string_view line, std::string& out) {
  if (line.empty() || trim(line).starts_with('#')) {
    while (line.ends_with('\t')) line.remove_suffix(1);
    out += line;
    out += '\n';
  } else {
    Cells(sentence.columns).write_over(line, sentence.tab_separated, out);
  }
}

void write_token_line(std::span<const Token> tokens, std::string& out) {
  for (const Token& token : tokens) {
    for (const char byte : token.form) out += byte == ' ' ? '_' : byte;
    out += &token == &tokens.back() ? '\n' : ' ';
  }
}

}  // namespace

void write_back(const TextSentence& sentence, Rewrite rewrite, std::string& out) {
  const ColumnPlan plan = column_plan(sentence.format);
  auto token = sentence.tokens.begin();
  for (size_t index = 0; index < sentence.line_count(); ++index) {
    if (token == sentence.tokens.end() || token->line != index) {
      write_other_line(sentence, sentence.line(index), out);
      continue;
    }
    Cells cells(sentence.columns);
    if (rewrite.lemmas) cells.set(plan.lemma, token->lemma);
    if (rewrite.tags) cells.set_tags(plan, *token);
    if (rewrite.tree) {
      cells.set_number(plan.head, token->head);
      cells.set(plan.label, token->label, plan.numbered || !token->label.empty());
    }
    cells.write_over(sentence.line(index), sentence.tab_separated, out);
    ++token;
  }
  if (!sentence.tokens.empty()) out += '\n';
}

size_t malt_columns(std::span<const Token> tokens) {
  size_t columns = 1;
  for (const Token& token : tokens) {
    const bool tagged = !token.upos.empty() || !token.xpos.empty();
    columns = std::max<size_t>(columns, !token.label.empty()    ? 4
                                        : token.head != kNoHead ? 3
                                        : tagged                ? 2
                                                                : 1);
  }
  return columns;
}

void write_tokens(std::span<const Token> tokens, Format format, size_t malt_width,
                  std::string& out) {
  if (format == Format::kTokens) return write_token_line(tokens, out);
  const ColumnPlan plan = column_plan(format);
  const size_t width = format == Format::kMalt ? malt_width : format == Format::kConll08 ? 11 : 10;
  for (const Token& token : tokens) {
    Cells cells(width);
    if (plan.numbered) cells.set_number(0, &token - tokens.data() + 1);
    if (format == Format::kConll08) {
      const std::string_view tag = token.xpos.empty() ? token.upos : token.xpos;
      cells.set(1, token.form);
      cells.set(2, token.lemma);
      cells.set(3, tag);
      cells.set(4, tag);
    }
    cells.set(plan.form, token.form);
    cells.set(plan.lemma, token.lemma);
    if (plan.xpos < width) cells.set_tags(plan, token);
    if (plan.head < width) cells.set_number(plan.head, token.head);
    if (plan.label < width) cells.set(plan.label, token.label);
    cells.write_over({}, true, out);
  }
  out += '\n';
}

}  // namespace arcmix
