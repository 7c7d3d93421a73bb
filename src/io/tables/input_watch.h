#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "io/tables/sentence.h"

namespace arcmix {

/// Watches one file for what is valid but hardly meant, and warns of each kind once.
class InputWatch {
 public:
  /// Labels matter only where the trees are read.
  explicit InputWatch(bool has_trees = false) : has_trees_(has_trees) {}

  void observe(const TextSentence& sentence, const Warn& warn);
  /// At the end of the file.
  void finish(const Warn& warn);

 private:
  struct Sighting {
    void add(const TextSentence& sentence, const Row& token);

    uint64_t count = 0;
    std::string place;  // Of the first, like the word.
    std::string word;
  };

  void observe_token_line(const TextSentence& sentence, const Warn& warn);
  void judge_token_lines(const Warn& warn) const;

  bool has_trees_;
  uint64_t token_lines_ = 0;
  Sighting unsplit_lines_;
  Sighting odd_spaces_;
  Sighting withheld_;
  Sighting inner_roots_;
};

/// Whether `_` stands in for most of the words, as where the text is licensed apart.
bool lacks_words(std::span<const Row> tokens);

/// A `file:line: cause` for each range or empty node that does not fit the words around it.
std::vector<std::string> find_misplaced_nodes(const TextSentence& sentence);

}  // namespace arcmix
