// A format is a named list of columns. That list drives both reading and writing.
#pragma once

#include <memory>
#include <vector>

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

}  // namespace arcmix
