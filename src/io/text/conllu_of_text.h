#pragma once

#include <string>
#include "doc/doc.h"

namespace arcmix {

// How CoNLL-U tells a sentence of raw text, so that none of the text is lost.

/// The comments before the sentence's number, which end in `# sent_id = `.
void append_opening(const SplitSentence& sentence, std::string_view document_id, std::string& out);

/// The comments after the line of its number.
void append_text_comments(const Doc::Entry& sentence, std::string& out);

/// The MISC cell of a token's line, or nothing. `probabilities` are those of a lone word.
void append_misc(const TextToken* token, bool offsets, WordProbabilities probabilities,
                 std::string& out);

/// The line of a multiword token, without its end. `first_word` counts from 1.
void append_range(const TextToken& token, size_t first_word, bool offsets, std::string& out);

/// The lines of all its tokens and words, and the blank one after them.
void append_words(const Doc::Entry& sentence, bool offsets, std::string& out);

/// A user's text as it can stand in a comment or a message.
std::string on_one_line(std::string_view text);

/// A file's name as it can stand in a `sent_id`: different names stay different.
std::string as_identifier(std::string_view name);

}  // namespace arcmix
