#pragma once

#include <array>
#include <optional>

#include <memory>
#include "io/files/columns.h"
#include "io/tables/column_plan.h"

namespace arcmix {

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
