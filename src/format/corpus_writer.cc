#include "format/encoded_corpus.h"

#include "base/error.h"
#include "base/hash.h"
#include "doc/doc.h"
#include "format/sections.h"

namespace arcmix {
namespace {

constexpr size_t kFlushBytes = size_t{1} << 16;

/// No corpus has such a number for an analysis or a label.
constexpr uint64_t kFirstNewNumber = uint64_t{1} << 16;

constexpr std::array kCountedInBatches{&CorpusSummary::sentences_with_trees,
                                       &CorpusSummary::missing_heads, &CorpusSummary::crossing_arcs,
                                       &CorpusSummary::untokenised_words};

/// Punctuation stuck to a word, or a whole phrase as one word. A full stop may be an abbreviation.
bool looks_untokenised(std::string_view form) {
  constexpr std::string_view kClosing = ",;:!?)\"";
  const bool stuck = form.size() > 2 && kClosing.find(form.back()) != std::string_view::npos &&
                     kClosing.find(form[form.size() - 2]) == std::string_view::npos;
  return stuck || form.size() > 60;
}

}  // namespace

BatchEncoder::Numbering::Use& BatchEncoder::Numbering::use_of(
    uint64_t hash, const std::array<std::string_view, 3>& names, const SentenceToEncode& sentence,
    const Row& word) {
  const auto [found, is_first] = by_hash.try_emplace(hash, uses.size());
  if (!is_first) return uses[found->second];
  if (const auto number = known.find(hash); number != known.end())
    return uses.emplace_back(Use{number->second});
  for (const std::string_view name : names) put_text(new_names, name);
  put_text(new_names, sentence.locate(word));
  return uses.emplace_back(Use{kFirstNewNumber + uses.size()});
}

/// A record has, for each word: analysis, label, head + 1, the form's length and bytes, then the
/// lemma as the length that it shares with the form, and the length and bytes of the rest.
void BatchEncoder::add(const SentenceToEncode& sentence, Arena& arena) {
  const std::span<const Row> words = sentence.words;
  if (records_.empty()) totals_.format = sentence.format;
  const size_t heads = count_heads(words);
  totals_.sentences_with_trees += heads == words.size() ? 1 : 0;
  totals_.missing_heads += words.size() - heads;
  // An arc is seen to cross only if the other one is given too.
  if (heads > 0)
    totals_.crossing_arcs +=
        count_crossing_arcs(heads_of(words, arena), arena) * words.size() / heads;

  record_.clear();
  bool has_new_numbers = false;
  for (const Row& word : words) {
    totals_.untokenised_words += looks_untokenised(word.form) ? 1 : 0;
    Numbering::Use& analysis =
        analyses_.use_of(Inventory::hash_of(word.upos, word.xpos, word.feats),
                         {word.upos, word.xpos, word.feats}, sentence, word);
    ++analysis.counts[0];
    analysis.counts[1] += !word.lemma.empty() || word.form == "_" ? 1 : 0;
    Numbering::Use& label = labels_.use_of(hash64(word.label), {word.label}, sentence, word);
    ++label.counts[is_given_as_root(word) ? 0 : 1];
    has_new_numbers = has_new_numbers || std::max(analysis.number, label.number) >= kFirstNewNumber;

    const size_t shared = std::ranges::mismatch(word.form, word.lemma).in1 - word.form.begin();
    put_number(record_, analysis.number);
    put_number(record_, label.number);
    put_number(record_, word.head + 1);
    put_text(record_, word.form);
    put_number(record_, shared);
    put_text(record_, word.lemma.substr(shared));
  }
  put_number(records_, words.size());
  put_number(records_, has_new_numbers ? 1 : 0);
  put_text(records_, record_);
  add_spacing(sentence);
}

void BatchEncoder::add_spacing(const SentenceToEncode& sentence) {
  put_number(records_, sentence.tokens.size());
  if (sentence.tokens.empty()) return;
  put_number(records_, sentence.file_number);
  put_number(records_, sentence.starts_paragraph ? 1 : 0);
  put_number(records_, sentence.shows_spacing ? 1 : 0);
  for (size_t i = 0; i < sentence.tokens.size(); ++i) {
    const SurfaceToken& token = sentence.tokens[i];
    // A corpus keeps only the forms of multiword tokens, and of those that neighbours see.
    const bool is_at_an_end =
        i < kExcerptNeighbours || i + kExcerptNeighbours >= sentence.tokens.size();
    put_number(records_, token.words * kGapKinds + index_of(token.gap));
    put_text(records_, token.form.substr(0, is_at_an_end || token.words > 1 ? kMaxWordBytes : 0));
  }
}

std::string BatchEncoder::bytes() const {
  std::string out;
  put_number(out, index_of(totals_.format));
  for (const auto count : kCountedInBatches) put_number(out, totals_.*count);
  for (const Numbering* numbering : {&analyses_, &labels_}) {
    put_text(out, numbering->new_names);
    put_number(out, numbering->uses.size());
    for (const auto& [number, counts] : numbering->uses) {
      for (const uint64_t value : {number, counts[0], counts[1]}) put_number(out, value);
    }
  }
  out += records_;
  return out;
}

/// An analysis or a label of a batch. A new one gets its number in the corpus at its first use, as
/// it would without batches.
struct CorpusWriter::BatchEntry {
  static std::vector<BatchEntry> read_all(RecordCursor& batch) {
    RecordCursor new_names(batch.text());
    std::vector<BatchEntry> entries(batch.number());
    for (BatchEntry& entry : entries) {
      if (const uint64_t number = batch.number(); number < kFirstNewNumber) entry.id = number;
      entry.counts = {batch.number(), batch.number()};
      if (entry.id) continue;
      for (std::string_view& name : entry.names) name = new_names.text();
      entry.location = new_names.text();
    }
    return entries;
  }

  void require_short_names() const {
    if (names[0].size() + names[1].size() + names[2].size() <= kMaxNameBytes) return;
    fail("{}: the tags or the label take more than the limit of {} bytes", location, kMaxNameBytes);
  }

  std::array<std::string_view, 3> names;
  std::string_view location;
  std::array<uint64_t, 2> counts{};
  std::optional<uint16_t> id;
};

void CorpusWriter::BufferedFile::append(std::string_view bytes) {
  buffer += bytes;
  if (buffer.size() >= kFlushBytes) flush();
}

void CorpusWriter::BufferedFile::flush() {
  file.write_at(flushed, buffer.data(), buffer.size());
  flushed += buffer.size();
  buffer.clear();
}

CorpusWriter::CorpusWriter(const File& file, Keep keep)
    : keep_(std::move(keep)), index_{index_file_, 0}, body_{file, kEnvelopeBytes} {}

uint16_t CorpusWriter::analysis_id(BatchEntry& entry) {
  if (entry.id) return *entry.id;
  std::vector<Analysis>& analyses = summary_.analyses;
  const auto [upos, xpos, feats] = entry.names;
  const uint64_t hash = Inventory::hash_of(upos, xpos, feats);
  const auto [found, is_new] = numbers_.analyses.try_emplace(hash, analyses.size());
  if (is_new) {
    entry.require_short_names();
    if (analyses.size() == kMaxAnalyses) {
      fail(
          "{}: more than the limit of {} different tags and features; does a tag column hold "
          "words?",
          entry.location, kMaxAnalyses);
    }
    analyses.push_back({std::string(upos), std::string(xpos), std::string(feats)});
    summary_.fingerprint = hash_number(hash, summary_.fingerprint);
  }
  return entry.id.emplace(found->second);
}

uint16_t CorpusWriter::label_id(BatchEntry& entry) {
  if (entry.id) return *entry.id;
  std::vector<Label>& labels = summary_.labels;
  const uint64_t hash = hash64(entry.names[0]);
  const auto [found, is_new] = numbers_.labels.try_emplace(hash, labels.size());
  if (is_new) {
    entry.require_short_names();
    if (labels.size() == kMaxLabels) {
      fail("{}: more than the limit of {} different labels; does DEPREL hold words or numbers?",
           entry.location, kMaxLabels);
    }
    labels.push_back({std::string(entry.names[0])});
    summary_.fingerprint = hash_number(hash, summary_.fingerprint);
  }
  return entry.id.emplace(found->second);
}

std::string_view CorpusWriter::renumber(std::string_view record, std::span<BatchEntry> analyses,
                                        std::span<BatchEntry> labels) {
  record_.clear();
  for (RecordCursor in(record); !in.rest().empty();) {
    const uint64_t analysis = in.number();
    put_number(record_, analysis < kFirstNewNumber
                            ? analysis
                            : analysis_id(analyses[analysis - kFirstNewNumber]));
    const uint64_t label = in.number();
    put_number(record_,
               label < kFirstNewNumber ? label : label_id(labels[label - kFirstNewNumber]));
    // The head and the form, and then the two parts of the lemma, are copied as they are.
    const std::string_view rest = in.rest();
    for (int pair = 0; pair < 2; ++pair) {
      in.number();
      in.text();
    }
    record_ += rest.substr(0, rest.size() - in.rest().size());
  }
  return record_;
}

void CorpusWriter::add(std::string_view batch) {
  RecordCursor in(batch);
  const auto format = static_cast<Format>(in.number());
  if (summary_.sentences == 0) summary_.format = format;
  for (const auto count : kCountedInBatches) summary_.*count += in.number();
  std::vector<BatchEntry> analyses = BatchEntry::read_all(in);
  std::vector<BatchEntry> labels = BatchEntry::read_all(in);
  while (!in.rest().empty()) {
    const auto words = static_cast<uint32_t>(in.number());
    const bool has_new_numbers = in.number() != 0;
    const std::string_view record =
        has_new_numbers ? renumber(in.text(), analyses, labels) : in.text();
    // Checkpoints hold the fingerprint, so it takes the words alone, right after their new tags.
    summary_.fingerprint = hash_number(
        EncodedCorpus::checksum_of(record, summary_.sentences++, words), summary_.fingerprint);
    summary_.words += words;
    summary_.longest = std::max<uint64_t>(summary_.longest, words);
    if (words <= kLongestParse) ++summary_.sentences_by_length[words];
    add_spacing(in, record, words);
  }
  for (BatchEntry& entry : analyses) {
    Analysis& analysis = summary_.analyses[analysis_id(entry)];
    analysis.count += entry.counts[0];
    analysis.with_lemma += entry.counts[1];
  }
  for (BatchEntry& entry : labels) {
    Label& label = summary_.labels[label_id(entry)];
    label.on_root += entry.counts[0];
    label.on_others += entry.counts[1];
  }
}

void CorpusWriter::add_spacing(RecordCursor& batch, std::string_view record, uint32_t words) {
  tokens_.resize(batch.number());
  if (tokens_.empty()) return store(record, record.size(), words);
  if (const uint64_t file = batch.number(); file != source_file_) {
    while (!held_.empty()) store_first_held();
    latest_tokens_.clear();
    source_file_ = file;
    source_shows_spacing_ = false;
  }
  const bool starts_paragraph = batch.number() != 0;
  // Without `# text`, a sentence with a space after every token has nothing to show.
  source_shows_spacing_ = batch.number() != 0 || source_shows_spacing_;
  for (SurfaceToken& token : tokens_) {
    const uint64_t code = batch.number();
    token = {batch.text(), static_cast<uint32_t>(code / kGapKinds),
             static_cast<Gap>(code % kGapKinds)};
  }
  if (!source_shows_spacing_) return store(record, record.size(), words);
  if (starts_paragraph && !latest_tokens_.empty()) latest_tokens_.back().gap = Gap::kParagraph;
  hold_with_spacing(record, words);
  ++summary_.sentences_with_spacing;
}

void CorpusWriter::hold_with_spacing(std::string_view record, uint32_t words) {
  for (size_t i = 0; i < tokens_.size() && !held_.empty(); ++i) {
    for (HeldRecord& earlier : held_) {
      put_number(earlier.bytes, index_of(i == 0 ? latest_tokens_.back().gap : tokens_[i - 1].gap));
      put_text(earlier.bytes, tokens_[i].form);
      ++earlier.tokens_after;
    }
    if (held_.front().tokens_after == kExcerptNeighbours) store_first_held();
  }

  std::string& own =
      held_.emplace_back(HeldRecord{std::string(record), record.size(), words}).bytes;
  put_number(own, latest_tokens_.size());
  for (const Neighbour& before : latest_tokens_) {
    put_number(own, index_of(before.gap));
    put_text(own, before.form);
  }
  for (const SurfaceToken& token : tokens_) {
    put_number(own, (token.words - 1) * kGapKinds + index_of(token.gap));
    if (token.words > 1) put_text(own, token.form);
  }
  for (const SurfaceToken& token :
       std::span(tokens_).last(std::min(tokens_.size(), kExcerptNeighbours))) {
    latest_tokens_.push_back({std::string(token.form), token.gap});
    if (latest_tokens_.size() > kExcerptNeighbours) latest_tokens_.pop_front();
  }
}

void CorpusWriter::store_first_held() {
  const HeldRecord& first = held_.front();
  store(first.bytes, first.bytes_of_words, first.words);
  held_.pop_front();
}

void CorpusWriter::store(std::string_view record, size_t bytes_of_words, uint32_t words) {
  const uint64_t position = stored_++;
  EncodedCorpus::Entry entry{body_.offset(), 0, words,
                             EncodedCorpus::checksum_of(record, position, words)};
  summary_.spacing_fingerprint =
      hash64(record.substr(bytes_of_words), summary_.spacing_fingerprint);
  summary_.largest_record = std::max(summary_.largest_record, uint64_t{record.size()});
  if (!keep_ || keep_(position)) {
    entry.bytes = static_cast<uint32_t>(record.size());
    body_.append(record);
  }
  index_.append({reinterpret_cast<const char*>(&entry), sizeof entry});
}

void CorpusWriter::finish() {
  while (!held_.empty()) store_first_held();
  index_.flush();
  for (uint64_t copied = 0; copied < index_.offset(); copied += record_.size()) {
    record_.resize(std::min<uint64_t>(kFlushBytes, index_.offset() - copied));
    index_file_.read_at(copied, record_.data(), record_.size());
    body_.append(record_);
  }
  body_.flush();
  SectionWriter sections(body_.file, FileKind::kCorpus, body_.offset());
  EncodedCorpus::write_summary(sections, summary_);
  sections.finish();
}

}  // namespace arcmix
