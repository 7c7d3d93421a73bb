#pragma once

#include <array>
#include <string>

#include "doc/doc.h"
#include "io/tables/converter.h"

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

/// What an output says of a document before its sentences.
struct DocumentHead {
  std::string id;
  /// For a row, a JSON object with its own fields. Empty for a file.
  std::string fields{};
  bool has_sentences_field = false;
};

/// The form of an output. The table is CoNLL-U, unless the input is another table.
enum class Target : uint8_t { kTable, kJsonLines, kCsv };
constexpr std::array<std::string_view, 3> kTargetNames{"conllu", "jsonl", "csv"};

constexpr std::string_view kCsvHeader =
    "doc_id,paragraph,sentence,id,form,lemma,upos,xpos,feats,head,label,start,end";
constexpr std::string_view kJsonSentences = R"("sentences":[)";

/// Any thread may draft a sentence, but only its turn in the output shows its numbers. A draft has
/// this wherever they go. No text holds it.
constexpr char kPlaceForNumbers = '\0';

/// With its quotes.
void append_json_text(std::string_view text, std::string& out);

// These append the draft of a sentence's records, for JSON lines or CSV.
void draft_records(const Doc::Entry& sentence, Target target, std::string& out);
void draft_records(const TextSentence& sentence, Target target, std::string& out);

/// Makes one output of the drafts of its sentences.
class DocumentWriter {
 public:
  /// `id_prefix` goes before the numbers in the `sent_id`s of a file's sentences. With `joins`, the
  /// sentences come from several files, and a Joiner mends them.
  DocumentWriter(Target target, std::string id_prefix, bool joins = false)
      : target_(target),
        id_prefix_(std::move(id_prefix)),
        joins_(joins && target == Target::kTable) {}

  void open_document(const DocumentHead& head, std::string& out);
  void add_sentence(std::string_view draft, bool starts_paragraph, std::string& out);
  void finish(std::string& out);

 private:
  static constexpr size_t kMostIds = size_t{1} << 19;

  void close_document(std::string& out);

  Target target_;
  std::string id_prefix_;
  bool joins_;
  Joiner joiner_{kMostIds};
  DistinctIds row_ids_{'~', kMostIds};
  std::string document_id_;  // As the target spells it.
  bool is_row_ = false;
  bool has_begun_ = false;
  uint64_t in_output_ = 0;  // Sentences so far, like the next.
  uint64_t in_document_ = 0;
  uint64_t paragraphs_ = 0;
};

/// Where a table's sentence stands in its text, by its comments.
struct Opening {
  std::optional<DocumentHead> document;
  bool starts_paragraph;
};
Opening opening_of(const TextSentence& sentence, bool starts_file);

}  // namespace arcmix
