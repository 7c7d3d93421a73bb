#pragma once

#include "io/tables/writer.h"

namespace arcmix {

/// Sees that sentences which are written back to one output make a file that can be read.
class OneLayout {
 public:
  /// What will be written into each sentence, which may widen it.
  OneLayout(Rewrite rewrite, bool labels) : rewrite_(rewrite), labels_(labels) {}

  /// Throws if the sentence would have other columns than the first.
  void check(const TextSentence& sentence);

 private:
  size_t written_width(const Layout& layout) const;

  Rewrite rewrite_;
  bool labels_;
  std::shared_ptr<const Layout> first_;
  std::shared_ptr<const Layout> last_;
  std::string first_file_;
};

/// Whether both have each field in the same column and, if either names its columns, the same
/// names.
bool have_same_columns(const Layout& a, const Layout& b);

}  // namespace arcmix
