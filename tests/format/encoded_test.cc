#include "base/atomic_file.h"
#include "doc/tree.h"
#include "format/corpus_writer.h"
#include "support/docs.h"
#include "support/files.h"
#include "support/trees.h"

namespace arcmix {
namespace {

std::string encode(const Folder& folder, const std::string& source) {
  AtomicFile target(folder.path("encoded"));
  TextReader reader({source}, {{}, Heads::kTree});
  CorpusWriter corpus(target.file());
  for (TextSentence sentence; reader.next_with_words(sentence);) corpus.add(sentence);
  corpus.finish();
  target.commit();
  return folder.path("encoded");
}

auto fields_of(const Row& t) {
  return std::tuple(t.form, t.lemma, t.upos, t.xpos, t.feats, t.head, t.label);
}

/// With so many sentences in each part.
std::unique_ptr<EncodedCorpus> encode_in_parts(const std::string& source, size_t size) {
  File file = File::scratch();
  CorpusWriter corpus(file);
  TextReader reader({source}, {{}, Heads::kTree});
  Arena arena;
  PartEncoder part;
  TextSentence sentence;
  for (size_t count = 1; reader.next_with_words(sentence); ++count) {
    part.add(sentence, arena);
    if (count % size == 0) corpus.add_part(std::exchange(part, {}).bytes(), source);
  }
  corpus.add_part(part.bytes(), source);
  corpus.finish();
  return std::make_unique<EncodedCorpus>(std::move(file));
}

TEST(EncodedCorpus, IsTheSameFromPartsOfAnySize) {
  const Folder folder;
  const std::string source = ARCMIX_SOURCE_DIR "/data/sample/train.conllu";
  const EncodedCorpus whole(File::open(encode(folder, source)));
  const auto counts_of = [](const CorpusSummary& summary) {
    std::vector<uint64_t> counts{summary.fingerprint,   summary.words,
                                 summary.longest,       summary.sentences_with_trees,
                                 summary.crossing_arcs, summary.untokenised_words};
    for (const Analysis& tags : summary.analyses)
      counts.insert(counts.end(), {tags.count, tags.with_lemma});
    for (const Label& label : summary.labels)
      counts.insert(counts.end(), {label.on_root, label.on_others});
    return std::pair(counts, summary.sentences_by_length);
  };
  Arena arena;
  for (const size_t size : {1, 7, 1000}) {
    const auto parts = encode_in_parts(source, size);
    ASSERT_EQ(counts_of(parts->summary()), counts_of(whole.summary()));
    for (uint64_t at = 0; at < whole.summary().sentences; ++at) {
      EXPECT_TRUE(std::ranges::equal(parts->read(at, arena).tokens, whole.read(at, arena).tokens,
                                     {}, fields_of, fields_of));
    }
  }
}

TEST(EncodedCorpus, GivesBackEveryField) {
  const Folder folder;
  const std::string source = source_path("data/sample/train.conllu");
  const EncodedCorpus corpus(File::open(encode(folder, source)));
  TextReader reader({source}, {});
  Arena arena;
  uint64_t position = 0;
  for (TextSentence text; reader.next(text); ++position) {
    EXPECT_TRUE(std::ranges::equal(corpus.read(position, arena).tokens, text.tokens, {}, fields_of,
                                   fields_of));
  }
  EXPECT_EQ(position, 40U);
  EXPECT_EQ(corpus.summary().sentences, 40U);
}

TEST(EncodedCorpus, NoticesAChangeToAnyByteOfARecordOrTheIndex) {
  const Folder folder;
  const std::string bytes = contents_of(encode(folder, folder.write("in", "a\tX\t0\n\nb\tY\t0\n")));
  for (size_t i = 0; i < 120; ++i) {
    std::string changed = bytes;
    changed[i] ^= 1;
    EXPECT_THAT(error_of([&] {
                  const EncodedCorpus corpus(File::open(folder.write("changed", changed)));
                  Arena arena(4096);
                  corpus.read(0, arena);
                  corpus.read(1, arena);
                }),
                testing::HasSubstr("changed: "))
        << i;
  }
}

TEST(Tree, CountsCrossingArcsAndFindsCyclesLikeThePlainDefinitions) {
  Random random({1});
  Arena arena;
  for (int trial = 0; trial < 500; ++trial) {
    HeadList heads = random_tree(1 + random.below(14), random);
    std::vector<Row> tokens(heads.size() - 1);
    for (size_t i = 0; i < tokens.size(); ++i) tokens[i].head = heads[i + 1];
    EXPECT_EQ(count_crossing_arcs(heads_of(tokens, arena), arena), crossing_arcs(heads));

    const size_t word = 1 + random.below(tokens.size());
    const size_t head = 1 + random.below(tokens.size());
    tokens[word - 1].head = static_cast<int32_t>(head);
    EXPECT_EQ(find_cycle(tokens, arena) != 0, dominates(heads, word, head));
  }
}

TEST(Tree, HangsExtraRootsFromTheFirstThatIsAWord) {
  OwnDoc own;
  const std::span<Token> tokens =
      own.add({{"-", "", "", "", "", ""}, {"go", "", "", "", "", ""}, {"go", "", "", "", "", ""}});
  for (Token& token : tokens) token.head = 0;
  keep_one_root(tokens);
  EXPECT_EQ(std::tuple(tokens[0].head, tokens[1].head, tokens[2].head), std::tuple(2, 0, 2));
}

}  // namespace
}  // namespace arcmix
