#pragma once

#include <cstdint>

namespace arcmix {

enum class Format : std::uint8_t {
  kMalt,     ///< Malt-TAB, as Penn2Malt writes it.
  kConllX,   ///< CoNLL-X, of 2006 and 2007.
  kConllU,   ///< Universal Dependencies.
  kConll08,  ///< CoNLL-2008.
  kTokens,   ///< A sentence a line, with spaces between the words.
  kConll09,  ///< CoNLL-2009.
};

/// Which words are scored, and how much of a label.
enum class Convention : std::uint8_t {
  kPtb,      ///< Leaves out words whose gold tag is a quote, comma, full stop or colon.
  kConllX,   ///< Leaves out words that are wholly Unicode punctuation.
  kConll07,  ///< Scores every word.
  kUd,       ///< Scores every word, and labels up to their first colon.
};

}  // namespace arcmix
