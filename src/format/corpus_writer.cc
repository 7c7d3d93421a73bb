#include "format/corpus_writer.h"

#include "base/hash.h"
#include "format/encoded_corpus.h"
#include "format/sections.h"

namespace arcmix {

namespace {

constexpr size_t kFlushBytes = size_t{1} << 16;
constexpr uint64_t kAnyNumber = UINT64_MAX;

/// Those of a part that its records do not show at a glance.
constexpr std::array kCountedInParts{&CorpusSummary::sentences_with_trees,
                                     &CorpusSummary::missing_heads, &CorpusSummary::crossing_arcs,
                                     &CorpusSummary::untokenised_words};

/// Per word: analysis, label, head + 1, the form's length and bytes, then the lemma as the length
/// that it shares with the form, and the length and bytes of the rest.
void put_record(std::string& out, std::span<const Row> tokens, std::span<const WordIds> ids) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Row& token = tokens[i];
    const size_t shared = std::ranges::mismatch(token.form, token.lemma).in1 - token.form.begin();
    put_number(out, ids[i].analysis);
    put_number(out, ids[i].label);
    put_number(out, token.head + 1);
    put_text(out, token.form);
    put_number(out, shared);
    put_text(out, token.lemma.substr(shared));
  }
}

/// Turns a part's own numbers for tags and labels into the corpus's. Each is added at its first
/// use, as it would be without parts.
class Renumbering {
 public:
  Renumbering(RecordCursor& part, SummaryBuilder& corpus, const std::string& place)
      : corpus_(corpus),
        place_([&place] { return place; }),
        analyses_(part.number_below(kAnyNumber)) {
    for (Entry<3>& entry : analyses_) entry.read(part);
    labels_.resize(part.number_below(kAnyNumber));
    for (Entry<1>& entry : labels_) entry.read(part);
  }

  void copy_word(RecordCursor& part, std::string& record) {
    put_number(record, id_of(analyses_[part.number_below(analyses_.size())]));
    put_number(record, id_of(labels_[part.number_below(labels_.size())]));
    const std::string_view rest = part.rest();
    for (int pair = 0; pair < 2; ++pair) {
      part.number_below(kAnyNumber);
      part.text();
    }
    record += rest.substr(0, rest.size() - part.rest().size());
  }

 private:
  template <size_t kNames>
  struct Entry {
    void read(RecordCursor& part) {
      for (std::string_view& name : names) name = part.text();
      for (uint64_t& count : counts) count = part.number_below(kAnyNumber);
    }

    std::array<std::string_view, kNames> names;
    std::array<uint64_t, 2> counts{};
    std::optional<uint16_t> id;
  };

  uint16_t id_of(Entry<3>& entry) {
    if (entry.id) return *entry.id;
    entry.id = corpus_.analysis_id(entry.names[0], entry.names[1], entry.names[2], place_);
    Analysis& analysis = corpus_.summary().analyses[*entry.id];
    analysis.count += entry.counts[0];
    analysis.with_lemma += entry.counts[1];
    return *entry.id;
  }

  uint16_t id_of(Entry<1>& entry) {
    if (entry.id) return *entry.id;
    entry.id = corpus_.label_id(entry.names[0], place_);
    Label& label = corpus_.summary().labels[*entry.id];
    label.on_root += entry.counts[0];
    label.on_others += entry.counts[1];
    return *entry.id;
  }

  SummaryBuilder& corpus_;
  SummaryBuilder::Place place_;
  std::vector<Entry<3>> analyses_;
  std::vector<Entry<1>> labels_;
};

}  // namespace

void PartEncoder::add(const TextSentence& sentence, Arena& arena) {
  put_number(records_, sentence.tokens.size());
  put_record(records_, sentence.tokens, builder_.add(sentence, arena));
}

std::string PartEncoder::bytes() const {
  const CorpusSummary& summary = builder_.summary();
  std::string out;
  for (const auto count : kCountedInParts) put_number(out, summary.*count);
  put_number(out, summary.analyses.size());
  for (const Analysis& tags : summary.analyses) {
    for (const std::string* name : {&tags.upos, &tags.xpos, &tags.feats}) put_text(out, *name);
    for (const uint64_t count : {tags.count, tags.with_lemma}) put_number(out, count);
  }
  put_number(out, summary.labels.size());
  for (const Label& label : summary.labels) {
    put_text(out, label.name);
    for (const uint64_t count : {label.on_root, label.on_others}) put_number(out, count);
  }
  return out + records_;
}

void CorpusWriter::Appender::append(std::string_view bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= kFlushBytes) flush();
}

void CorpusWriter::Appender::flush() {
  file_.write_at(flushed_, buffer_.data(), buffer_.size());
  flushed_ += buffer_.size();
  buffer_.clear();
}

CorpusWriter::CorpusWriter(const File& file, Keep keep)
    : file_(file),
      keep_(std::move(keep)),
      index_(index_file_, 0),
      body_(file, kEnvelopeBytes),
      queue_(std::bind_front(&CorpusWriter::store, this)),
      arena_(kFlushBytes) {}

void CorpusWriter::add(const TextSentence& sentence) {
  const Arena::Scope scope(arena_);
  record_.clear();
  put_record(record_, sentence.tokens, builder_.add(sentence, arena_));
  note_record(sentence.tokens.size());
  builder_.summary().sentences_with_spacing += queue_.add(sentence, record_) ? 1 : 0;
}

void CorpusWriter::add_part(std::string_view bytes, const std::string& place) {
  RecordCursor part(bytes);
  for (const auto count : kCountedInParts)
    builder_.summary().*count += part.number_below(kAnyNumber);
  Renumbering renumbering(part, builder_, place);
  while (!part.rest().empty()) {
    const auto words = static_cast<uint32_t>(part.number_below(kAnyNumber));
    builder_.add_length(words);
    record_.clear();
    for (uint32_t word = 0; word < words; ++word) renumbering.copy_word(part, record_);
    note_record(words);
    store(record_, record_.size(), words);
  }
}

/// Checkpoints of version 1 hold the fingerprint, so it takes the words alone, right after their
/// new tags.
void CorpusWriter::note_record(uint64_t words) {
  CorpusSummary& summary = builder_.summary();
  summary.fingerprint = hash_number(
      EncodedCorpus::checksum_of(record_, summary.sentences - 1, words), summary.fingerprint);
}

void CorpusWriter::store(std::string_view whole, size_t words_bytes, uint32_t words) {
  const uint64_t position = stored_++;
  EncodedCorpus::Entry entry{body_.offset(), 0, words,
                             EncodedCorpus::checksum_of(whole, position, words)};
  CorpusSummary& summary = builder_.summary();
  summary.spacing_fingerprint = hash64(whole.substr(words_bytes), summary.spacing_fingerprint);
  summary.largest_record = std::max(summary.largest_record, uint64_t{whole.size()});
  if (keep_(position)) {
    entry.bytes = static_cast<uint32_t>(whole.size());
    body_.append(whole);
  }
  index_.append({reinterpret_cast<const char*>(&entry), sizeof entry});
}

void CorpusWriter::finish() {
  queue_.finish();
  index_.flush();
  for (uint64_t copied = 0; copied < index_.offset(); copied += record_.size()) {
    record_.resize(std::min<uint64_t>(kFlushBytes, index_.offset() - copied));
    index_file_.read_at(copied, record_.data(), record_.size());
    body_.append(record_);
  }
  body_.flush();
  SectionWriter sections(file_, FileKind::kCorpus, body_.offset());
  EncodedCorpus::write_summary(sections, summary());
  sections.finish();
}

}  // namespace arcmix
