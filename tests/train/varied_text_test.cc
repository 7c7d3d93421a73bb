#include <gmock/gmock.h>

#include <set>

#include "base/unicode.h"
#include "format/encoded_corpus.h"
#include "learn/tokeniser/gold_text.h"
#include "support/docs.h"

namespace arcmix {
namespace {

/// The middle one of three sentences "Dogs bark, cats purr." The last starts a paragraph.
struct MiddleSentence : testing::Test {
  MiddleSentence() {
    const std::vector<SurfaceToken> tokens{{"Dogs"}, {"bark", 1, Gap::kNone}, {","},
                                           {"cats"}, {"purr", 1, Gap::kNone}, {"."}};
    std::vector<Row> rows(tokens.size());
    for (size_t i = 0; i < rows.size(); ++i) rows[i].form = tokens[i].form;
    File file = File::scratch();
    CorpusWriter writer(file);
    BatchEncoder batch(writer.numbers());
    for (const bool starts_paragraph : {false, false, true}) {
      batch.add({rows, [](const Row& /*word*/) { return ""; }, Format::kConllU, tokens, 0,
                 starts_paragraph, true},
                arena);
    }
    writer.add(batch.bytes());
    writer.finish();
    spacing = EncodedCorpus(std::move(file)).read(1, arena).spacing;
    words = doc.add(rows);
  }

  std::string text_of(const GoldTokens& tokens) {
    const GoldText gold(tokens, alphabet, arena);
    return std::string(gold.text().text({0, gold.text().size()}));
  }
  GoldTokens varied(uint64_t seed) {
    return GoldTokens(spacing, words, arena).vary(Random({seed}), lexicon.whole(), alphabet, arena);
  }

  Arena arena;
  OwnDoc doc;
  const Alphabet alphabet = Alphabet::before_counting();
  const Lexicon lexicon{{}, 0};
  std::string_view spacing;
  std::span<const Token> words;
};

TEST_F(MiddleSentence, HasItsNeighboursAsFarAsItsParagraphGoes) {
  GoldTokens tokens(spacing, words, arena);
  EXPECT_EQ(text_of(tokens), ", cats purr. Dogs bark, cats purr. Dogs bark, cats");
  EXPECT_EQ(text_of(tokens.within_paragraph()), ", cats purr. Dogs bark, cats purr.");
  EXPECT_EQ(std::pair(tokens.first(), tokens.end()), std::pair(size_t{4}, size_t{10}));
}

TEST_F(MiddleSentence, IsVariedInManyWaysButKeepsItsWordsTrue) {
  std::set<std::string> texts;
  int unchanged = 0;
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const GoldTokens tokens = varied(seed);
    ASSERT_EQ(text_of(tokens), text_of(varied(seed)));
    texts.insert(text_of(tokens));
    unchanged += text_of(tokens).find(". Dogs bark, cats purr.") != std::string::npos ? 1 : 0;
    for (size_t i = 0; i < tokens.all().size(); ++i) {
      const GoldToken& token = tokens.all()[i];
      if (token.words.empty()) continue;
      ASSERT_TRUE(i >= tokens.first() && i < tokens.end()) << seed;
      ASSERT_EQ(ascii_lower(token.form), ascii_lower(token.words[0].lexeme->text)) << seed;
    }
  }
  EXPECT_GT(texts.size(), 50U);
  EXPECT_GT(unchanged, 250);
}

}  // namespace
}  // namespace arcmix
