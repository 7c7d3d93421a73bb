// The spacing in an encoded corpus. A rank holds only its own sentences, so each record has the
// tokens on either side of its sentence too.
#pragma once

#include <deque>
#include <functional>

#include "base/arena.h"
#include "doc/doc.h"
#include "io/tables/spacing.h"

namespace arcmix {

/// Holds records back until enough of what follows them is known, and then adds their spacing.
class ExcerptQueue {
 public:
  /// Gets each record in order, with how many of its bytes it had when it was added.
  using Store = std::function<void(std::string_view record, size_t words_bytes, uint32_t words)>;

  explicit ExcerptQueue(Store store) : store_(std::move(store)) {}

  /// Returns whether the sentence shows its spacing.
  bool add(const TextSentence& sentence, std::string_view record);
  void finish();

 private:
  struct Neighbour {
    std::string form;
    Gap gap;
  };
  struct Waiting {
    std::string record;
    size_t words_bytes;
    uint32_t words;
    size_t tokens_after = 0;
  };

  void store_first();

  Store store_;
  Surface surface_;
  std::string file_;
  bool file_shows_spacing_ = false;
  std::deque<Neighbour> latest_;
  std::deque<Waiting> waiting_;
};

/// From what a record has after its `words`. It has no tokens if that is empty. Throws if it is
/// damaged.
Excerpt read_excerpt(std::string_view spacing, std::span<const Token> words, Arena& arena);

}  // namespace arcmix
