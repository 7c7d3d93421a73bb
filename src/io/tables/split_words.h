// From the lines of a table to its words.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "io/tables/sentence.h"

namespace arcmix {

/// What a reader asks of the HEAD column.
enum class Heads : uint8_t {
  kIgnored,    // Input to parse: a number or `_`, since anything else means shifted columns.
  kInRange,    // A system's output: none at all, or each names a word.
  kTreeIfAny,  // None at all, or a tree.
  kTree,       // Gold data. Several roots are allowed.
  kPartial,    // The same, but any heads may be missing.
  kToKeep,     // Any heads may be missing, and the others fit a tree with one root.
};

/// Works out a file's layout from its name and its first sentence, whose lines are not yet split.
/// What is `given` stands, and then what a `global.columns` line says. It guesses the rest only
/// where the data leaves no doubt, and otherwise throws.
Layout recognise_layout(const TextSentence& first, const GivenFormat& given);

/// Turns the lines of `sentence` into its tokens, by its layout, adding a `file:line: cause` to
/// `faults` for each thing that is wrong. The tokens mean nothing if any is added.
void split_words(TextSentence& sentence, Heads heads, std::vector<std::string>& faults);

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
