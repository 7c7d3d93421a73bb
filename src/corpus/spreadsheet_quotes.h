#pragma once

#include <string>
#include <string_view>

namespace arcmix {

/// Undoes the quotes that a spreadsheet puts round cells when it saves a file with tabs.
///
/// In a treebank `"` is a word, so quotes mean nothing until a file shows a spreadsheet's hand: a
/// line whose every cell is quoted, a quoted comment, or the cells `""""` and `","`.
class SpreadsheetQuotes {
 public:
  /// The view lasts until the next call.
  std::string_view remove_from(std::string_view line);

 private:
  bool seen_ = false;
  std::string plain_;
};

}  // namespace arcmix
