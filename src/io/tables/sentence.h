// A table's sentence, and the list of columns that drives both reading and writing.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "doc/row.h"
#include "io/files/columns.h"
#include "io/tables/format.h"

namespace arcmix {

/// What a column holds. `kOther` is passed through as it stands.
enum class WordField : uint8_t { kId, kForm, kLemma, kUpos, kXpos, kFeats, kHead, kLabel, kOther };
constexpr size_t kWordFields = index_of(WordField::kOther) + 1;

struct ColumnPlan {
  static constexpr size_t kNone = SIZE_MAX;

  /// `list` has CoNLL-U's names for the fields and any others for the rest, with spaces or commas
  /// between them. A last name `...` stands for any number of further columns.
  ColumnPlan(std::string_view name, std::string_view list);

  WordField field_at(size_t column) const {
    return column < fields.size() ? fields[column] : WordField::kOther;
  }
  bool is_open_ended() const { return most_columns == kNone; }
  /// The list again, with spaces.
  std::string list() const;
  /// Throws unless it has FORM, and no field twice. `source` starts the message.
  void require_sound(std::string_view source) const;

  std::string title;
  std::vector<std::string> names;
  std::vector<WordField> fields;
  size_t id, form, lemma, upos, xpos, feats, head, label;  // Columns from 0, or kNone.
  size_t fewest_columns;                                   // Input to parse may end before HEAD.
  size_t most_columns;
};

/// Text in the `tokens` format becomes CoNLL-U as it is read, so it has no plan of its own.
const ColumnPlan& column_plan(Format format);

/// Throws UsageError for a mistake in a list that a user typed, where a name that we do not know is
/// more likely a slip than a column to pass over.
void check_column_list(std::string_view list);

/// How one file lays out its words.
struct Layout {
  bool is_comment(std::string_view line) const {
    line = trim(line);
    if (format == Format::kMalt || !line.starts_with('#')) return false;
    return plan.id == 0 || line.find('\t') == std::string_view::npos;
  }
  /// False for CoNLL-U Plus and any other list of columns.
  bool has_usual_columns() const { return plan.names == column_plan(format).names && !is_wide(); }
  /// CoNLL-U or CoNLL-X with further columns.
  bool is_wide() const { return plan.is_open_ended() && !column_plan(format).is_open_ended(); }

  /// With other columns than the format's own, it still decides on comments and on scoring.
  Format format;
  ColumnPlan plan = column_plan(format);
  bool tab_separated = true;
  size_t columns = 0;  // That every word line has, with empty cells at its end; 0 if it may vary.
  bool guessed = false;
};

/// A line's columns, by what they hold.
class WordFields {
 public:
  WordFields(std::string_view line, const Layout& layout)
      : width_(split_columns(line, layout.tab_separated, [&](size_t column, std::string_view cell) {
          cells_[index_of(layout.plan.field_at(column))] = cell;
        })) {}

  LineWidth width() const { return width_; }
  /// Empty for a field that is not there.
  std::string_view operator[](WordField field) const { return cells_[index_of(field)]; }
  /// Empty for `_` too.
  std::string_view value(WordField field) const { return cell_value((*this)[field]); }

 private:
  std::array<std::string_view, kWordFields> cells_;
  LineWidth width_;
};

inline std::shared_ptr<const Layout> conllu_layout() {
  const ColumnPlan& plan = column_plan(Format::kConllU);
  return std::make_shared<Layout>(Layout{Format::kConllU, plan, true, plan.most_columns});
}

/// Limits on input, far above real use. They keep memory bounded on a file that is not a treebank.
constexpr size_t kMaxSentenceBytes = size_t{32} << 20;
constexpr size_t kMaxSentenceLines = 250'000;

/// A sentence with all the text that it came from. Tokens point into `text`, so it is not copied.
struct TextSentence {
  TextSentence() = default;
  TextSentence(TextSentence&&) = default;
  TextSentence& operator=(TextSentence&&) = default;

  std::string_view all_text() const { return {text.data(), text.size()}; }
  size_t line_count() const { return line_ends.size(); }
  std::string_view line(size_t index) const {
    const size_t start = index == 0 ? 0 : line_ends[index - 1] + 1;
    return {text.data() + start, line_ends[index] - start};
  }
  void add_line(std::string_view line) {
    text.insert(text.end(), line.begin(), line.end());
    line_ends.push_back(static_cast<uint32_t>(text.size()));
    text.push_back('\n');
  }
  void clear() {
    text.clear();
    line_ends.clear();
    tokens.clear();
    is_invalid = false;
    lines_cut = 0;
  }

  /// `file:line` of one of its lines.
  std::string place(size_t line_index = 0) const {
    return file + ":" + std::to_string(first_line + (from_one_line ? 0 : line_index));
  }

  std::vector<char> text;  // Its lines, comments and ranges too, each ending in a line feed.
  std::vector<uint32_t> line_ends;
  std::vector<Row> tokens;  // Empty for comments at the end of a file, and if it is invalid.
  std::shared_ptr<const Layout> layout;
  Format format = Format::kConllU;  // That of the layout.
  bool is_invalid = false;          // Only `ReadOptions::keep_bad_sentences` lets one through.
  bool from_one_line = false;       // Made from a line of the `tokens` format.
  std::string file;
  uint64_t first_line = 0;
  uint64_t lines_cut = 0;  // From its end, by `ReadOptions::cuts_long_sentences`.
};

/// That of the last such comment before the sentence's first word; empty if there is none.
inline std::string_view find_comment(const TextSentence& sentence, std::string_view name) {
  for (size_t index = sentence.tokens.empty() ? 0 : sentence.tokens[0].line; index-- > 0;) {
    if (const auto value = comment_value(sentence.line(index), name)) return *value;
  }
  return {};
}

}  // namespace arcmix
