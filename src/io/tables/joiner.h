// Making one output of sentences from several sources.
#pragma once

#include <tsl/robin_map.h>

#include "io/tables/writer.h"

namespace arcmix {

/// Makes ids distinct with suffixes such as `-2`.
class DistinctIds {
 public:
  /// `mark` starts a suffix. To bound its memory, it starts afresh after `most` ids.
  explicit DistinctIds(char mark, size_t most = SIZE_MAX) : mark_(mark), most_(most) {}

  /// Empty for an id that is new.
  std::string suffix_for(std::string_view id);

 private:
  char mark_;
  size_t most_;
  tsl::robin_map<uint64_t, uint64_t> uses_;  // By hash.
};

/// Makes one valid file of CoNLL-U sentences from several sources. A `sent_id` that was used
/// already gets `-2`, `-3` and so on; a `SpaceAfter=No` that would end a paragraph becomes an empty
/// `SpacesAfter`; and a new file does not pass for more of the document before. All else stays.
class Joiner {
 public:
  explicit Joiner(size_t most_ids = SIZE_MAX) : ids_('-', most_ids) {}

  /// Takes a sentence's lines with its blank one, and appends the sentence before it to `out`.
  void add(std::string sentence, bool starts_file, std::string& out);
  /// Appends the last sentence.
  void finish(std::string& out) const { out += held_; }

 private:
  std::string held_;
  bool has_documents_ = false;
  DistinctIds ids_;
};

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

/// Whether both have each field in the same column and, if either names its columns, one list.
bool have_same_columns(const Layout& a, const Layout& b);

}  // namespace arcmix
