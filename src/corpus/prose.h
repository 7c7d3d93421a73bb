// Telling running text from tables and from split words.
#pragma once

#include <span>
#include <string_view>

namespace arcmix {

/// What to do with input that turns out to be running text.
constexpr std::string_view kProseAdvice =
    "this is running text, which needs a model from `arcmix train --raw-text` (and --format text); "
    "or split it into words, put a sentence on each line, and use --format tokens. If it is a "
    "table, remove any title above it, or give its --format or --columns";

/// Whether the first lines of a file are running text.
bool is_prose(std::span<const std::string_view> lines);

/// Whether what stands in the place of one word is plainly a sentence.
bool is_whole_sentence(std::string_view form);

/// Whether a word has punctuation stuck to its end that a tokeniser would have split off. Only the
/// `last` of a sentence is not given the benefit of being an abbreviation.
bool has_stuck_punctuation(std::string_view word, bool last);

}  // namespace arcmix
