#include "format/encoded_corpus.h"

#include "base/error.h"
#include "base/hash.h"
#include "doc/doc.h"
#include "format/sections.h"

namespace arcmix::version_1 {

void read_analyses(ArchiveReader& in, std::vector<Analysis>& analyses) {
  for (uint64_t left = in.number(65535); left > 0; --left) {
    analyses.push_back({in.text(), in.text(), in.text(), in.number(), in.number()});
  }
}

void read_labels(ArchiveReader& in, std::vector<Label>& labels) {
  for (uint64_t left = in.number(1000); left > 0; --left) {
    labels.push_back({in.text(), in.number(), in.number()});
  }
}

CorpusSummary read_corpus_summary(ArchiveReader& in) {
  constexpr std::array kFormats{Format::kMalt, Format::kConllX, Format::kConllU, Format::kConll08,
                                Format::kTokens};
  CorpusSummary summary;
  summary.format = kFormats[in.number(kFormats.size() - 1)];
  for (uint64_t* number :
       {&summary.fingerprint, &summary.sentences, &summary.words, &summary.longest,
        &summary.sentences_with_trees, &summary.crossing_arcs, &summary.untokenised_words}) {
    *number = in.number();
  }
  in.block(summary.sentences_by_length);
  read_analyses(in, summary.analyses);
  read_labels(in, summary.labels);
  return summary;
}

}  // namespace arcmix::version_1

namespace arcmix {
namespace {

std::string_view join(std::string_view start, std::string_view rest, Arena& arena) {
  if (rest.empty()) return start;
  const std::span<char> text = arena.allocate<char>(start.size() + rest.size());
  std::ranges::copy(rest, std::ranges::copy(start, text.begin()).out);
  return {text.data(), text.size()};
}

/// The summary's counts, by their names in the file.
constexpr std::array<std::pair<std::string_view, uint64_t CorpusSummary::*>, 11> kSummaryCounts{{
    {"fingerprint", &CorpusSummary::fingerprint},
    {"sentences", &CorpusSummary::sentences},
    {"words", &CorpusSummary::words},
    {"longest", &CorpusSummary::longest},
    {"largest record", &CorpusSummary::largest_record},
    {"sentences with trees", &CorpusSummary::sentences_with_trees},
    {"missing heads", &CorpusSummary::missing_heads},
    {"crossing arcs", &CorpusSummary::crossing_arcs},
    {"untokenised words", &CorpusSummary::untokenised_words},
    {"spacing fingerprint", &CorpusSummary::spacing_fingerprint},
    {"sentences with spacing", &CorpusSummary::sentences_with_spacing},
}};

CorpusSummary read_summary(ArchiveReader& archive) {
  if (archive.version() == 1) return version_1::read_corpus_summary(archive);
  SectionReader in(archive);
  in.open("records");
  CorpusSummary summary;
  const Record counts = read_record(in.open("counts"));
  summary.format = static_cast<Format>(counts.number("format", 0, kFormatNames.size() - 1));
  for (const auto& [name, count] : kSummaryCounts) summary.*count = counts.get<uint64_t>(name);
  in.open("lengths").block(summary.sentences_by_length);
  read_inventories(in, summary.analyses, summary.labels);
  in.finish();
  return summary;
}

}  // namespace

Excerpt read_excerpt(std::string_view spacing, std::span<const Token> words, Arena& arena) {
  if (spacing.empty()) return {};
  RecordCursor cursor(spacing);
  BoundedList<SurfaceToken> tokens(arena, words.size() + 2 * kExcerptNeighbours);
  const size_t first = cursor.number_below(kExcerptNeighbours + 1);
  while (tokens.size() < first) {
    const auto gap = static_cast<Gap>(cursor.number_below(kGapKinds));
    tokens.push_back({cursor.text(), 1, gap});
  }
  for (size_t word = 0; word < words.size();) {
    const uint64_t code = cursor.number_below((words.size() - word) * kGapKinds);
    const auto count = static_cast<uint32_t>(code / kGapKinds + 1);
    tokens.push_back({count > 1 ? cursor.text() : words[word].lexeme->text, count,
                      static_cast<Gap>(code % kGapKinds)});
    word += count;
  }
  const size_t end = tokens.size();
  while (!cursor.rest().empty() && tokens.size() < end + kExcerptNeighbours) {
    tokens.items().back().gap = static_cast<Gap>(cursor.number_below(kGapKinds));
    tokens.push_back({cursor.text()});
  }
  if (!cursor.sound()) fail("the encoded corpus is damaged: a sentence's spacing makes no sense");
  return {tokens.items(), first, end};
}

uint64_t EncodedCorpus::checksum_of(std::string_view record, uint64_t position, uint32_t words) {
  return hash64(record, hash_number(position, words));
}

void EncodedCorpus::write_summary(SectionWriter& out, const CorpusSummary& summary) {
  out.begin("records");  // They lie before the archive. This says which version they are in.
  Record counts{{"format", uint64_t{index_of(summary.format)}}};
  for (const auto& [name, count] : kSummaryCounts) counts.set(name, summary.*count);
  write_record(out.begin("counts"), counts);
  out.begin("lengths").block<uint64_t>(summary.sentences_by_length);
  write_inventories(out, summary.analyses, summary.labels);
}

EncodedCorpus::EncodedCorpus(File file) : file_(std::move(file)) {
  ArchiveReader archive(file_, FileKind::kCorpus);
  summary_ = read_summary(archive);
  archive.require(summary_.sentences_by_length.size() == kLongestParse + 1);
  const uint64_t body_bytes = archive.archive_offset() - kEnvelopeBytes;
  archive.require(summary_.sentences <= body_bytes / sizeof(Entry));
  archive.require(std::max(summary_.sentences, summary_.missing_heads) <= summary_.words);
  archive.require(summary_.sentences == 0 ||
                  !(summary_.analyses.empty() || summary_.labels.empty()));
  index_offset_ = archive.archive_offset() - summary_.sentences * sizeof(Entry);
}

void EncodedCorpus::read_entries(uint64_t first, std::span<Entry> entries) const {
  file_.read_at(index_offset_ + first * sizeof(Entry), entries.data(), entries.size_bytes());
  for (const Entry& entry : entries) {
    if (entry.offset > index_offset_ || entry.bytes > index_offset_ - entry.offset ||
        entry.bytes > 2 * kMaxSentenceBytes || entry.words == 0 || entry.words > entry.bytes ||
        entry.words > kMaxSentenceLines) {
      fail_damaged(first + (&entry - entries.data()));
    }
  }
}

EncodedCorpus::Entry EncodedCorpus::entry(uint64_t position) const {
  Entry entry{};
  read_entries(position, {&entry, 1});
  return entry;
}

EncodedSentence EncodedCorpus::read(uint64_t position, Arena& arena) const {
  const Entry stored = entry(position);
  const std::span<char> bytes = arena.allocate<char>(stored.bytes);
  file_.read_at(stored.offset, bytes.data(), bytes.size());
  const std::string_view record(bytes.data(), bytes.size());
  if (checksum_of(record, position, stored.words) != stored.checksum) fail_damaged(position);

  EncodedSentence sentence{arena.allocate<Row>(stored.words)};
  RecordCursor cursor(record);
  size_t heads = 0;
  for (uint32_t i = 0; i < stored.words; ++i) {
    const Analysis& tags = summary_.analyses[cursor.number_below(summary_.analyses.size())];
    const Label& label = summary_.labels[cursor.number_below(summary_.labels.size())];
    const int32_t head = static_cast<int32_t>(cursor.number_below(stored.words + 2)) - 1;
    const std::string_view form = cursor.text();
    const std::string_view shared = form.substr(0, cursor.number_below(form.size() + 1));
    sentence.tokens[i] = {form,       join(shared, cursor.text(), arena),
                          tags.upos,  tags.xpos,
                          tags.feats, label.name,
                          head,       i};
    heads += head == kNoHead ? 0 : 1;
  }
  const bool may_lack_tree = summary_.sentences_with_trees < summary_.sentences;
  const bool sound_heads =
      (heads == stored.words || may_lack_tree) && find_cycle(sentence.tokens, arena) == 0;
  if (!cursor.sound() || !sound_heads) fail_damaged(position);
  sentence.spacing = cursor.rest();
  return sentence;
}

void EncodedCorpus::fail_damaged(uint64_t position) const {
  fail("{}: the encoded corpus is damaged: the checksum of sentence {} is wrong", name(),
       position + 1);
}

}  // namespace arcmix
