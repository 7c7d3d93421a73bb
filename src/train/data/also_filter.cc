#include "train/data/also_filter.h"

#include "format/corpus_writer.h"
#include "learn/walk.h"

namespace arcmix {
namespace {

/// The same for any way of splitting the text into words.
uint64_t hash_letters(std::span<const Row> words, std::string& buffer) {
  buffer.clear();
  for (const Row& word : words) buffer += word.form;
  return hash64(buffer);
}

/// Calls `visit` with the words of sentences from all over the corpus, up to about `most_words`.
template <class Visit>
void for_sample_of(const EncodedCorpus& corpus, uint64_t most_words, Progress& progress,
                   Visit visit) {
  const CorpusSummary& summary = corpus.summary();
  Arena arena(kWalkArenaBytes);
  for (uint64_t at = 0; at < summary.sentences; at += summary.words / most_words + 1) {
    progress.pulse();
    const Arena::Scope scope(arena);
    visit(corpus.read(at, arena).tokens);
  }
}

}  // namespace

void Findings::write(std::string& out) const {
  for (const uint64_t count : counts) put_number(out, count);
  for (const std::string* text : {&place, &first_fault, &first_inner_root, &difference, &encoded})
    put_text(out, *text);
}

Findings Findings::read(RecordCursor& in) {
  Findings found;
  for (uint64_t& count : found.counts) count = in.number_below(UINT64_MAX);
  for (std::string* text : {&found.place, &found.first_fault, &found.first_inner_root,
                            &found.difference, &found.encoded})
    *text = in.text();
  return found;
}

AlsoFilter::AlsoFilter(const TrainingInputs& inputs, const TrainOptions& options,
                       Progress& progress)
    : max_length_(options.max_length) {
  own_.add(inputs.train->summary().analyses, inputs.train->summary().labels);
  if (const StoredModel* earlier = inputs.earlier_model.get()) {
    own_.add(earlier->spec.analyses, earlier->spec.labels);
  }
  constexpr uint64_t kEnoughWords = 100'000;
  for_sample_of(*inputs.train, kEnoughWords, progress, [&](std::span<const Row> words) {
    conventions_.add(words);
    own_.add_lemmas(words);
  });
  if (!inputs.dev) return;
  std::string buffer;
  for_sample_of(*inputs.dev, kAllWords, progress,
                [&](std::span<const Row> words) { dev_.insert(hash_letters(words, buffer)); });
}

Findings AlsoFilter::examine(const Portion& portion, const ReadOptions& reading,
                             Arena& arena) const {
  using enum Findings::Count;
  Findings found;
  found.place = portion.place();
  Conventions sample;
  PartEncoder part;
  std::string buffer;
  const auto visit = [&](TextSentence& sentence, std::span<const std::string> faults) {
    if (!faults.empty()) {
      if (found.counts[kInvalid]++ == 0) found.first_fault = faults.front();
      return;
    }
    ++found.counts[kValid];
    sample.add(sentence.tokens);
    if (admit(sentence, found, buffer)) part.add(sentence, arena);
  };
  portion.for_each(reading, arena, visit);
  found.counts[kWords] = sample.words();
  std::optional<std::string> difference = sample.other_language(conventions_);
  if (!difference) difference = sample.other_labels(conventions_);
  if (!difference) difference = sample.other_heads(conventions_);
  found.difference = difference.value_or("");
  found.encoded = part.bytes();
  return found;
}

bool AlsoFilter::admit(TextSentence& sentence, Findings& found, std::string& buffer) const {
  using enum Findings::Count;
  const bool is_dev = dev_.contains(hash_letters(sentence.tokens, buffer));
  if (is_dev || sentence.tokens.size() > max_length_) {
    ++found.counts[is_dev ? kInDev : kTooLong];
    return false;
  }
  for (Row& word : sentence.tokens) {
    if (word.head > 0 && is_root_label(word.label) && found.counts[kInnerRoots]++ == 0) {
      found.first_inner_root = sentence.layout ? sentence.place(word.line) : sentence.file;
    }
    const OwnTags::Emptied emptied = own_.conform(word);
    found.counts[kOtherTags] += emptied.tag ? 1 : 0;
    found.counts[kOtherLabels] += emptied.label ? 1 : 0;
    found.counts[kOtherLemmas] += emptied.lemma ? 1 : 0;
  }
  return true;
}

}  // namespace arcmix
