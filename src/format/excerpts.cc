// The spacing is: the number of tokens before the sentence, and those tokens; the sentence's own;
// then tokens after it, up to the record's end. A neighbour is the gap that lies between it and the
// sentence's side, and its form. An own token is its words and its gap in one number, and its form
// if it has several words.
#include "format/excerpts.h"

#include "base/error.h"
#include "base/names.h"
#include "format/encoded_corpus.h"

namespace arcmix {
namespace {

constexpr size_t kNeighbours = 4;
constexpr uint64_t kGaps = 3;

}  // namespace

bool ExcerptQueue::add(const TextSentence& sentence, std::string_view record) {
  if (sentence.file != file_) {
    finish();
    file_ = sentence.file;
    file_shows_spacing_ = false;
  }
  surface_.read(sentence);
  // Without `# text`, a sentence with a space after every token has nothing to show.
  file_shows_spacing_ = file_shows_spacing_ || surface_.shows_spacing;
  const auto words = static_cast<uint32_t>(sentence.tokens.size());
  if (!file_shows_spacing_) {
    store_(record, record.size(), words);
    return false;
  }
  if (surface_.starts_paragraph && !latest_.empty()) latest_.back().gap = Gap::kParagraph;

  const std::span<const SurfaceToken> tokens = surface_.tokens;
  for (size_t i = 0; i < tokens.size() && !waiting_.empty(); ++i) {
    for (Waiting& earlier : waiting_) {
      put_number(earlier.record, index_of(i == 0 ? latest_.back().gap : tokens[i - 1].gap));
      put_text(earlier.record, tokens[i].form.substr(0, kMaxWordBytes));
      ++earlier.tokens_after;
    }
    if (waiting_.front().tokens_after == kNeighbours) store_first();
  }

  std::string& own =
      waiting_.emplace_back(Waiting{std::string(record), record.size(), words}).record;
  put_number(own, latest_.size());
  for (const Neighbour& before : latest_) {
    put_number(own, index_of(before.gap));
    put_text(own, before.form);
  }
  for (const SurfaceToken& token : tokens) {
    put_number(own, (token.words - 1) * kGaps + index_of(token.gap));
    if (token.words > 1) put_text(own, token.form.substr(0, kMaxWordBytes));
  }
  for (const SurfaceToken& token : tokens.last(std::min(tokens.size(), kNeighbours))) {
    latest_.push_back({std::string(token.form.substr(0, kMaxWordBytes)), token.gap});
    if (latest_.size() > kNeighbours) latest_.pop_front();
  }
  return true;
}

void ExcerptQueue::finish() {
  while (!waiting_.empty()) store_first();
  latest_.clear();
}

void ExcerptQueue::store_first() {
  const Waiting& first = waiting_.front();
  store_(first.record, first.words_bytes, first.words);
  waiting_.pop_front();
}

Excerpt read_excerpt(std::string_view spacing, std::span<const Token> words, Arena& arena) {
  if (spacing.empty()) return {};
  RecordCursor cursor(spacing);
  BoundedList<SurfaceToken> tokens(arena, words.size() + 2 * kNeighbours);
  const size_t first = cursor.number_below(kNeighbours + 1);
  while (tokens.size() < first) {
    const auto gap = static_cast<Gap>(cursor.number_below(kGaps));
    tokens.push_back({cursor.text(), 1, gap});
  }
  for (size_t word = 0; word < words.size();) {
    const uint64_t code = cursor.number_below((words.size() - word) * kGaps);
    const auto count = static_cast<uint32_t>(code / kGaps + 1);
    tokens.push_back({count > 1 ? cursor.text() : words[word].lexeme->text, count,
                      static_cast<Gap>(code % kGaps)});
    word += count;
  }
  const size_t end = tokens.size();
  while (!cursor.rest().empty() && tokens.size() < end + kNeighbours) {
    tokens.items().back().gap = static_cast<Gap>(cursor.number_below(kGaps));
    tokens.push_back({cursor.text()});
  }
  if (!cursor.sound()) fail("the encoded corpus is damaged: a sentence's spacing makes no sense");
  return {tokens.items(), first, end};
}

}  // namespace arcmix
