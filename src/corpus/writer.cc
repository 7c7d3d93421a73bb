#include "corpus/writer.h"

#include "corpus/columns.h"

namespace arcmix {
namespace {

/// The new values of some of a line's columns.
class Cells {
 public:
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

  void set_tags(const ColumnPlan& plan, const Token& token, bool needed = true) {
    const bool one_tag_column = plan.upos == ColumnPlan::kNone;
    set(plan.upos, token.upos);
    set(plan.xpos, one_tag_column && token.xpos.empty() ? token.upos : token.xpos, needed);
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
  size_t width_ = 0;
};

void write_other_line(const TextSentence& sentence, std::string_view line, std::string& out) {
  if (line.empty() || trim(line).starts_with('#')) {
    while (line.ends_with('\t')) line.remove_suffix(1);
    out += line;
    out += '\n';
  } else {
    Cells().write_over(line, sentence.tab_separated, out);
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
    Cells cells;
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

void write_tokens(std::span<const Token> tokens, Format format, std::string& out) {
  if (format == Format::kTokens) return write_token_line(tokens, out);
  const ColumnPlan plan = column_plan(format);
  // Malt-TAB has only as many columns as the sentence fills.
  const auto any = [&](auto has) { return plan.numbered || std::ranges::any_of(tokens, has); };
  const bool tags = any([](const Token& t) { return !t.upos.empty() || !t.xpos.empty(); });
  const bool heads = any([](const Token& t) { return t.head != kNoHead; });
  const bool labels = any([](const Token& t) { return !t.label.empty(); });

  for (const Token& token : tokens) {
    Cells cells;
    if (plan.numbered) {
      cells.set_number(0, &token - tokens.data() + 1);
      cells.set(format == Format::kConll08 ? 10 : 9, {});
    }
    if (format == Format::kConll08) {
      const std::string_view tag = token.xpos.empty() ? token.upos : token.xpos;
      cells.set(1, token.form);
      cells.set(2, token.lemma);
      cells.set(3, tag);
      cells.set(4, tag);
    }
    cells.set(plan.form, token.form);
    cells.set(plan.lemma, token.lemma);
    cells.set_tags(plan, token, tags);
    if (heads) cells.set_number(plan.head, token.head);
    if (labels) cells.set(plan.label, token.label);
    cells.write_over({}, true, out);
  }
  out += '\n';
}

}  // namespace arcmix
