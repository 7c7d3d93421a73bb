#pragma once

#include <tsl/robin_map.h>

#include <string>
#include <string_view>

namespace arcmix {

/// Makes one valid file of CoNLL-U sentences from several sources. A `sent_id` that was used
/// already gets `-2`, `-3` and so on; a `SpaceAfter=No` that would end a paragraph becomes an empty
/// `SpacesAfter`; and a new file does not pass for more of the document before. All else stays.
class Joiner {
 public:
  /// Takes a sentence's lines with its blank one, and appends the sentence before it to `out`.
  void add(std::string sentence, bool starts_file, std::string& out);
  /// Appends the last sentence.
  void finish(std::string& out) const { out += held_; }

 private:
  /// What to add to `id`; nothing when it is new.
  std::string unique_suffix(std::string_view id);

  std::string held_;
  bool has_documents_ = false;
  tsl::robin_map<uint64_t, uint64_t> uses_;  // By the hash of the `sent_id`.
};

}  // namespace arcmix
