#pragma once

#include <tsl/robin_map.h>
#include <array>
#include "doc/doc.h"
#include "io/tables/sentence.h"
#include "io/text/document_head.h"

namespace arcmix {

/// The form of an output. The table is CoNLL-U, unless the input is another table.
enum class Target : uint8_t { kTable, kJsonLines, kCsv };
constexpr std::array<std::string_view, 3> kTargetNames{"conllu", "jsonl", "csv"};

constexpr std::string_view kCsvHeader =
    "doc_id,paragraph,sentence,id,form,lemma,upos,xpos,feats,head,label,start,end";
constexpr std::string_view kJsonSentences = R"("sentences":[)";

/// Any thread may draft a sentence, but only its turn in the output shows its numbers. A draft has
/// this wherever they go. No text holds it.
constexpr char kPlaceForNumbers = '\0';

// These append the draft of a sentence's records, for JSON lines or CSV.
void draft_records(const Doc::Entry& sentence, Target target, std::string& out);
void draft_records(const TextSentence& sentence, Target target, std::string& out);

/// Makes one output of the drafts of its sentences.
class DocumentWriter {
 public:
  /// `id_prefix` goes before the numbers in the `sent_id`s of a file's sentences.
  DocumentWriter(Target target, std::string id_prefix)
      : target_(target), id_prefix_(std::move(id_prefix)) {}

  void open_document(const DocumentHead& head, std::string& out);
  void add_sentence(std::string_view draft, bool starts_paragraph, std::string& out);
  void finish(std::string& out);

 private:
  void close_document(std::string& out);

  Target target_;
  std::string id_prefix_;
  std::string document_id_;                        // As the target spells it.
  tsl::robin_map<uint64_t, uint64_t> uses_of_id_;  // Of the latest rows, by hash.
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
