#include "io/tables/split_words.h"

#include <fmt/format.h>

#include "base/unicode.h"
#include "doc/tree.h"
#include "io/files/text_or_table.h"

namespace arcmix {
namespace {

class LineSplitter {
 public:
  LineSplitter(TextSentence& sentence, std::vector<std::string>& faults)
      : sentence_(sentence), layout_(*sentence.layout), plan_(layout_.plan), faults_(faults) {}

  void split_lines() {
    const bool all_text = is_text(sentence_.all_text());
    for (uint32_t index = 0; index < sentence_.line_count(); ++index) {
      const std::string_view line = sentence_.line(index);
      if (!all_text && !is_text(line)) {
        skip_broken_line(index, is_utf8(line) ? "invalid UTF-8 text: it has a NUL byte; remove that"
                                              : "invalid UTF-8 text; save the file as UTF-8");
      } else if (line.empty() && layout_.format == Format::kMalt) {
        skip_broken_line(0,
                         "this may be a comment or a word; if it is a word, use ⟦--format malt⟧");
      } else if (!line.empty() && !layout_.is_comment(line)) {
        split_line(index, WordFields(line, layout_));
      }
    }
    if (sentence_.tokens.empty() && has_other_lines_ && faults_.empty()) {
      report(0, "the sentence has ranges or empty nodes but no words");
    }
  }

  void check_heads(Heads wanted) {
    const std::vector<Row>& tokens = sentence_.tokens;
    const auto headless = [](const Row& token) { return token.head == kNoHead; };
    if (wanted == Heads::kIgnored || tokens.empty() || words_lost_) return;
    const bool may_have_gaps = wanted == Heads::kPartial || wanted == Heads::kToKeep;
    if (!may_have_gaps && std::ranges::all_of(tokens, headless)) {
      if (wanted != Heads::kTree) return;
      return report(tokens[0].line,
                    "HEAD is missing or _ in the whole sentence; only ⟦--tagger-only⟧ and "
                    "⟦--partial⟧ need no trees");
    }
    for (size_t word = 1; word <= tokens.size(); ++word) {
      const Row& token = tokens[word - 1];
      if (headless(token) && !may_have_gaps) {
        report(token.line, fmt::format("HEAD is missing or _, and every word needs one{}",
                                       wanted == Heads::kInRange ? "" : " without ⟦--partial⟧"));
      } else if (token.head > std::ssize(tokens)) {
        report(token.line,
               fmt::format(
                   "head {} is out of range in a sentence of {} words, up to the next blank line",
                   token.head, tokens.size()));
      }
    }
    if (wanted == Heads::kInRange || !faults_.empty()) return;
    thread_local Arena arena(size_t{1} << 16);  // Making one costs more than reading a small file.
    if (const auto fault = find_tree_fault(tokens, wanted == Heads::kToKeep, arena)) {
      report(tokens[fault->word - 1].line, fault->cause);
    }
  }

 private:
  static bool is_text(std::string_view text) {
    return is_utf8(text) && text.find('\0') == std::string_view::npos;
  }

  void split_line(uint32_t index, const WordFields& cells) {
    using enum WordField;
    const std::optional<uint32_t> id = parse_index(cells[kId]);
    if (!id && is_range_or_empty_node(cells[kId])) {
      has_other_lines_ = true;
      return;
    }
    const LineWidth width = cells.width();
    if (!width.fills(layout_.columns == 0 ? std::max(width.columns, plan_.fewest_columns)
                                          : layout_.columns)) {
      return skip_broken_line(index, wrong_width(width.columns));
    }
    if (layout_.format == Format::kConll09) check_even_width(index, width);
    if (plan_.id != ColumnPlan::kNone) check_id(index, id, cells[kId]);
    check_word(index, cells[kForm], cells[kLemma]);
    sentence_.tokens.push_back({cells[kForm], cells.value(kLemma), cells.value(kUpos),
                                cells.value(kXpos), cells.value(kFeats), cells.value(kLabel),
                                read_head(index, cells.value(kHead)), index});
  }

  /// The width varies by sentence, but within one a stray tab would move HEAD unnoticed.
  void check_even_width(uint32_t index, LineWidth width) {
    if (sentence_.tokens.empty()) first_width_ = width;
    if (words_lost_ || width.fills(first_width_.columns) || first_width_.fills(width.columns))
      return;
    skip_broken_line(index, fmt::format("{} columns, but the sentence's first word has {} ({})",
                                        width.columns, first_width_.columns, plan_.title));
  }

  void check_word(uint32_t index, std::string_view form, std::string_view lemma) {
    if (form.empty()) {
      report(index, "FORM is empty");
    } else if (layout_.guessed && layout_.columns == 1 && is_whole_sentence(form)) {
      report(index, kProseAdvice);
    } else if (std::max(form.size(), lemma.size()) > kMaxWordBytes) {
      const bool long_form = form.size() > kMaxWordBytes;
      report(index,
             fmt::format("{} {} is longer than the limit of {} bytes", long_form ? "FORM" : "LEMMA",
                         quote(long_form ? form : lemma), kMaxWordBytes));
    }
  }

  std::string wrong_width(size_t width) const {
    const size_t expected = layout_.columns == 0 ? plan_.fewest_columns : layout_.columns;
    return fmt::format("too {} columns: {} instead of {} ({}){}", width < expected ? "few" : "many",
                       width, expected, plan_.title, tokens_hint());
  }

  std::string_view tokens_hint() const {
    const bool may_be_prose =
        !layout_.tab_separated || (layout_.guessed && layout_.columns <= 2 && layout_.columns > 0);
    return !may_be_prose
               ? ""
               : "; for a sentence a line, use ⟦--format tokens⟧, and for prose ⟦--format text⟧";
  }

  void check_id(uint32_t index, std::optional<uint32_t> id, std::string_view column) {
    if (!id) return skip_broken_line(index, "ID is not a number: " + quote(column));
    if (next_id_ != 0 && *id != next_id_) {
      report(index, *id == 1 ? "ID restarts at 1: a blank line is missing between two sentences"
                             : fmt::format("ID is {} where {} should come", *id, next_id_));
      words_lost_ = true;
    }
    next_id_ = uint64_t{*id} + 1;
  }

  int32_t read_head(uint32_t index, std::string_view column) {
    if (column.empty()) return kNoHead;
    const std::optional<uint32_t> head = parse_index(column);
    if (head) return static_cast<int32_t>(std::min<uint32_t>(*head, INT32_MAX));
    report(index,
           fmt::format("HEAD is not a number from 0 up: {}{}", quote(column), tokens_hint()));
    return 0;
  }

  /// After a broken line, IDs and heads cannot be judged; saying more would only be noise.
  void skip_broken_line(uint32_t index, std::string_view cause) {
    report(index, cause);
    next_id_ = 0;
    words_lost_ = true;
  }

  void report(uint32_t index, std::string_view cause) {
    faults_.push_back(fmt::format("{}: {}", sentence_.place(index), cause));
  }

  TextSentence& sentence_;
  const Layout& layout_;
  const ColumnPlan& plan_;
  std::vector<std::string>& faults_;
  uint64_t next_id_ = 1;  // 0 when it is not known.
  LineWidth first_width_;
  bool has_other_lines_ = false;
  bool words_lost_ = false;
};

}  // namespace

void split_words(TextSentence& sentence, Heads heads, std::vector<std::string>& faults) {
  sentence.format = sentence.layout->format;
  LineSplitter splitter(sentence, faults);
  splitter.split_lines();
  splitter.check_heads(heads);
}

}  // namespace arcmix
