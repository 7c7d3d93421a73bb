#pragma once

#include <string>
#include <string_view>

#include "io/tables/input_watch.h"

namespace arcmix {

/// Undoes the quotes that a spreadsheet puts round cells when it saves a file with tabs.
///
/// In a treebank `"` is a word, and `","` may be one, so quotes mean nothing until a file has them
/// where no sound one can: round a comment, a tag or a label, or all the cells of a line.
class SpreadsheetQuotes {
 public:
  /// For each line as it is read. Only one that `opens` a sentence is taken as evidence, so that a
  /// sentence is treated all alike. The view lasts until the next call.
  std::string_view remove_from(std::string_view line, bool opens);

  /// For each sentence before it is split, when its layout shows what the cells hold. It warns of
  /// quotes that it leaves, though a spreadsheet may have made them.
  void remove_from(TextSentence& sentence, const Warn& warn);

 private:
  bool seen_ = false;
  bool warned_ = false;
  std::string plain_;
};

}  // namespace arcmix
