// A format is a named list of columns. That list drives both reading and writing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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

}  // namespace arcmix
