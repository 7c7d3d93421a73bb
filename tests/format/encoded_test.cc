#include "base/atomic_file.h"
#include "doc/doc.h"
#include "format/encoded_corpus.h"
#include "io/tables/reader.h"
#include "support/docs.h"
#include "support/files.h"
#include "support/trees.h"

namespace arcmix {
namespace {

/// With so many sentences in each batch.
std::string encode(const Folder& folder, const std::string& source, size_t batch_size = 1000) {
  std::string path = folder.path(fmt::format("encoded-{}", batch_size));
  AtomicFile target(path);
  TableReader reader({source}, {{}, Heads::kTree});
  CorpusWriter corpus(target.file());
  Arena arena;
  std::optional<BatchEncoder> batch(corpus.numbers());
  io::Sentence sentence;
  for (size_t count = 1; reader.next_with_words(sentence); ++count) {
    const std::vector<SurfaceToken> tokens = tokens_of(sentence);
    batch->add(
        {sentence.words, [&](const Row& word) { return sentence.place(word.line); },
         sentence.format, tokens, 0, sentence.starts_paragraph, shows_spacing(sentence, tokens)},
        arena);
    if (count % batch_size != 0) continue;
    corpus.add(batch->bytes());
    batch.emplace(corpus.numbers());
  }
  corpus.add(batch->bytes());
  corpus.finish();
  target.commit();
  return path;
}

auto fields_of(const Row& t) {
  return std::tuple(t.form, t.lemma, t.upos, t.xpos, t.feats, t.head, t.label);
}

TEST(EncodedCorpus, IsTheSameFromBatchesOfAnySize) {
  const Folder folder;
  const std::string source = source_path("data/sample/train.conllu");
  const std::string whole = contents_of(encode(folder, source));
  for (const size_t size : {1, 7})
    EXPECT_TRUE(contents_of(encode(folder, source, size)) == whole) << size;
}

TEST(EncodedCorpus, GivesBackEveryField) {
  const Folder folder;
  const std::string source = source_path("data/sample/train.conllu");
  const EncodedCorpus corpus(File::open(encode(folder, source)));
  TableReader reader({source}, {});
  Arena arena;
  uint64_t position = 0;
  for (io::Sentence text; reader.next(text); ++position) {
    EXPECT_TRUE(std::ranges::equal(corpus.read(position, arena).tokens, text.words, {}, fields_of,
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
