// From the lines of a table to its words.
#pragma once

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

}  // namespace arcmix
