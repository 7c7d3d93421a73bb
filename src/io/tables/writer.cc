#include "io/tables/writer.h"

#include "base/error.h"

namespace arcmix {
namespace {

/// The new values of some of a line's fields.
class Cells {
 public:
  /// Lines are padded to `width` columns.
  Cells(const ColumnPlan& plan, size_t width) : plan_(plan), width_(width) {}

  void set(WordField field, std::string_view value) {
    values_[index_of(field)] = value.empty() ? "_" : value;
  }

  void set_number(WordField field, int64_t number) {
    if (number < 0) return set(field, {});
    auto& digits = digits_[field == WordField::kId ? 0 : 1];
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    set(field, {digits.data(), end});
  }

  /// A lone tag column takes whichever tag there is.
  void set_tags(const Row& token) {
    const bool one_column = plan_.upos == ColumnPlan::kNone || plan_.xpos == ColumnPlan::kNone;
    set(WordField::kUpos, one_column && token.upos.empty() ? token.xpos : token.upos);
    set(WordField::kXpos, one_column && token.xpos.empty() ? token.upos : token.xpos);
    set(WordField::kFeats, token.feats);
  }

  /// For one column that holds none of the fields.
  void set_other(size_t column, std::string value) {
    other_column_ = column;
    other_ = std::move(value);
  }

  /// Empties DEPS, or CoNLL-X's PHEAD and the PDEPREL that goes with a number there.
  void drop_second_tree() { drops_second_tree_ = true; }

  /// Appends `line` with the new values in place of its own.
  void write_over(std::string_view line, bool tab_separated, std::string& out) const {
    size_t column = 0;
    bool had_head = false;
    thread_local std::vector<std::string_view> cells;
    cells.clear();
    const auto write = [&](std::string_view old_value) {
      if (drops_second_tree_ && plan_.field_at(column) == WordField::kOther &&
          column < plan_.names.size() && !cell_value(old_value).empty()) {
        const std::string_view name = plan_.names[column];
        had_head = had_head || (name == "PHEAD" && parse_index(old_value));
        if (name == "DEPS" || name == "PHEAD" || (name == "PDEPREL" && had_head)) old_value = {};
      }
      const std::string_view value =
          column == other_column_ ? other_ : values_[index_of(plan_.field_at(column))];
      ++column;
      cells.push_back(value.empty() ? old_value : value);
    };
    for_each_column(line, tab_separated, write);
    while (column < width_) write({});
    append_cells(cells, out);
    out.back() = '\n';
  }

 private:
  const ColumnPlan& plan_;
  std::array<std::string_view, kWordFields> values_;
  std::array<std::array<char, 20>, 2> digits_{};  // For the ID and for the head.
  size_t width_;
  size_t other_column_ = ColumnPlan::kNone;
  std::string other_;
  bool drops_second_tree_ = false;
};

/// The columns that lines need to hold what is written into them.
size_t needed_width(const TextSentence& sentence, const ColumnPlan& plan, Rewrite rewrite) {
  size_t width = std::max(sentence.layout->columns, plan.is_open_ended() ? plan.fewest_columns : 0);
  const auto include = [&](bool written, std::initializer_list<size_t> columns) {
    for (const size_t column : columns) {
      if (written && column != ColumnPlan::kNone) width = std::max(width, column + 1);
    }
  };
  const auto is_labelled = [](const Row& token) { return !token.label.empty(); };
  include(rewrite.lemmas, {plan.lemma});
  include(rewrite.tags, {plan.upos, plan.xpos, plan.feats});
  include(rewrite.tree, {plan.head});
  if (!rewrite.confidence.words.empty()) include(true, {confidence_column(*sentence.layout)});
  include(rewrite.tree && (sentence.format != Format::kMalt ||
                           std::ranges::any_of(sentence.tokens, is_labelled)),
          {plan.label});
  return width;
}

bool is_empty_node(std::string_view id) {
  return is_range_or_empty_node(id) && id.find('.') != std::string_view::npos;
}

void write_token_line(std::span<const Row> tokens, std::string& out) {
  for (const Row& token : tokens) {
    for (const char byte : token.form) out += byte == ' ' ? '_' : byte;
    out += &token == &tokens.back() ? '\n' : ' ';
  }
}

}  // namespace

std::optional<ColumnPlan> extend_plan(const ColumnPlan& plan, Rewrite rewrite) {
  constexpr size_t kNone = ColumnPlan::kNone;
  std::string added;
  if (rewrite.tags && plan.upos == kNone && plan.xpos == kNone) {
    added += plan.feats == kNone ? " UPOS XPOS FEATS" : " UPOS XPOS";
  }
  if (rewrite.tree && plan.head == kNone) added += " HEAD";
  if (rewrite.tree && plan.label == kNone) added += " DEPREL";
  if (added.empty()) return std::nullopt;
  if (plan.is_open_ended()) {
    fail("the columns {} have no place for{}", plan.list(), added);
  }
  return ColumnPlan(plan.title, plan.list() + added);
}

void write_back(const TextSentence& sentence, Rewrite rewrite, std::string& out,
                size_t least_width) {
  if (sentence.is_invalid) {
    out.append(sentence.all_text()) += '\n';
    return;
  }
  const Layout& layout = *sentence.layout;
  const std::optional<ColumnPlan> extended = extend_plan(layout.plan, rewrite);
  const ColumnPlan& plan = extended ? *extended : layout.plan;
  const size_t width = std::max(least_width, needed_width(sentence, plan, rewrite));
  const std::span<const WordProbabilities> probabilities = rewrite.confidence.words;
  Probability unwritten = rewrite.confidence.sentence;
  // Those of an earlier parse say nothing about this one's arcs.
  const bool replaces_probabilities =
      !probabilities.empty() || (rewrite.tree && has_probabilities(sentence));
  // CoNLL-2009's PHEAD is a part of the task's input, and says nothing of HEAD.
  const bool drops_enhanced =
      rewrite.tree && !rewrite.keeps_enhanced && layout.format != Format::kConll09;
  auto token = sentence.tokens.begin();
  for (size_t index = 0; index < sentence.line_count(); ++index) {
    std::string_view line = sentence.line(index);
    Cells cells(plan, width);
    if (token != sentence.tokens.end() && token->line == index) {
      if (rewrite.lemmas) cells.set(WordField::kLemma, token->lemma);
      if (rewrite.tags) cells.set_tags(*token);
      if (rewrite.tree) {
        cells.set_number(WordField::kHead, token->head);
        cells.set(WordField::kLabel, token->label);
      }
      if (drops_enhanced) cells.drop_second_tree();
      if (replaces_probabilities) {
        const WordProbabilities own = probabilities.empty()
                                          ? WordProbabilities()
                                          : probabilities[token - sentence.tokens.begin()];
        cells.set_other(confidence_column(layout), misc_with(own, sentence, *token));
      }
      ++token;
    } else if ((replaces_probabilities && comment_value(line, kConfidenceComment)) ||
               (drops_enhanced && !layout.is_comment(line) &&
                is_empty_node(WordFields(line, layout)[WordField::kId]))) {
      continue;
    } else if (extended && declared_columns(line)) {
      out.append("# global.columns = ").append(plan.list()) += '\n';
      continue;
    } else if (line.empty() || layout.is_comment(line)) {
      while (line.ends_with('\t')) line.remove_suffix(1);
      out.append(line) += '\n';
      continue;
    }
    if (unwritten != kNoProbability) {
      out += fmt::format("# {} = {}\n", kConfidenceComment, probability_text(unwritten));
      unwritten = kNoProbability;
    }
    cells.write_over(line, layout.tab_separated, out);
  }
  if (!sentence.tokens.empty()) out += '\n';
}

size_t malt_columns(std::span<const Row> tokens) {
  size_t columns = 1;
  for (const Row& token : tokens) {
    const bool tagged = !token.upos.empty() || !token.xpos.empty();
    columns = std::max<size_t>(columns, !token.label.empty()    ? 4
                                        : token.head != kNoHead ? 3
                                        : tagged                ? 2
                                                                : 1);
  }
  return columns;
}

void write_tokens(std::span<const Row> tokens, Format format, size_t malt_width, std::string& out) {
  if (format == Format::kTokens) return write_token_line(tokens, out);
  // CoNLL-2008 has each word twice: whole, and split at hyphens.
  static const ColumnPlan both_words("", "ID FORM LEMMA XPOS XPOS FORM LEMMA XPOS HEAD DEPREL _");
  const ColumnPlan& plan = format == Format::kConll08 ? both_words : column_plan(format);
  write_tokens(tokens, plan, format == Format::kMalt ? malt_width : plan.names.size(), out);
}

void write_tokens(std::span<const Row> tokens, const ColumnPlan& plan, size_t width,
                  std::string& out) {
  for (const Row& token : tokens) {
    Cells cells(plan, width);
    cells.set_number(WordField::kId, &token - tokens.data() + 1);
    cells.set(WordField::kForm, token.form);
    cells.set(WordField::kLemma, token.lemma);
    cells.set_tags(token);
    cells.set_number(WordField::kHead, token.head);
    cells.set(WordField::kLabel, token.label);
    cells.write_over({}, true, out);
  }
  out += '\n';
}

}  // namespace arcmix
