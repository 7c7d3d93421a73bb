#pragma once

#include <tsl/robin_map.h>
#include <map>
#include <string>

#include "io/tables/split_words.h"
#include "io/tables/writer.h"

namespace arcmix {

/// Writes sentences in another format, and counts what that format has no place for.
class Converter {
 public:
  using Losses = std::map<std::string, uint64_t, std::less<>>;

  /// Sentences that are in the target format keep their number of columns, unless they will stand
  /// among others that are `mixed`.
  explicit Converter(Format target, bool mixed = false) : target_(target), mixed_(mixed) {}

  void convert(const TextSentence& sentence, std::string& out);

  // For a caller that writes only the tokens by itself.

  /// Counts the token's fields that the target has no column for.
  void count_lost_fields(const Row& token);
  /// Counts the columns that only the sentence's own format has, unless they just repeat a field.
  void count_lost_columns(const TextSentence& sentence, const Row& token);
  /// Counts all that the sentence has apart from its tokens, but copies any `comments` there.
  void count_all_but_tokens(const TextSentence& sentence, std::string* comments = nullptr);

  /// Once for each kind.
  void report_losses(const Warn& warn) const;
  /// How many values or lines of each kind were left out.
  const Losses& losses() const { return losses_; }

 private:
  void rearrange_as_conllu(const TextSentence& sentence, std::string& out);
  void lose(std::string_view what, bool lost);

  Format target_;
  bool mixed_;
  Losses losses_;
};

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
