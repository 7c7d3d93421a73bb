#include "corpus/text_or_table.h"
#include "corpus/text_rebuilder.h"
#include "support/raw_text.h"
#include "support/text.h"

namespace arcmix {
namespace {

std::string rebuilt_text(std::string_view conllu) {
  TextRebuilder rebuilder;
  std::string text;
  for (const TextSentence& sentence : read_all(conllu)) rebuilder.add(sentence, text);
  rebuilder.finish(text);
  return text;
}

TEST(Spacing, ATreebanksTextHasABlankLineBetweenParagraphs) {
  EXPECT_EQ(rebuilt_text("# newdoc\n" + conllu_of("Vu du=de+le|.") + conllu_of("Oui|!") +
                         "# newpar id = 2\n" + conllu_of("Non") + "# newdoc\n" + conllu_of("Fin")),
            "Vu du. Oui!\n\nNon\n\nFin\n");
}

TEST(Spacing, ComesFromTheTextCommentWhereMiscLacksIt) {
  EXPECT_EQ(rebuilt_text("# text = Oui, non.\n" + conllu_of("Oui , non .")), "Oui, non.\n");
  EXPECT_EQ(rebuilt_text("# text = Something else.\n" + conllu_of("Oui|, non")), "Oui, non\n");
}

TEST(Spacing, IsEscapedSoThatMiscCanHoldIt) {
  std::string escaped;
  append_escaped(" \t\r\n|\\\u00A0", escaped);
  EXPECT_EQ(escaped, R"(\s\t\r\n\p\\\u00A0)");
  EXPECT_EQ(unescape_spaces(escaped), " \t\r\n|\\\u00A0");
  EXPECT_EQ(unescape_spaces(R"(\x\uD800\u12)"), R"(\x\uD800\u12)");
}

TEST(Spacing, OffsetsAreReadOnlyIfTheyAreARange) {
  EXPECT_EQ(token_range("SpaceAfter=No|TokenRange=3:17").value().end, 17);
  for (const char* misc :
       {"_", "TokenRange=3", "TokenRange=3:", "TokenRange=4:3", "TokenRange=a:3"}) {
    EXPECT_FALSE(token_range(misc)) << misc;
  }
}

TEST(TextOrTable, TellsProseFromEveryTableThatIsAccepted) {
  const auto is_text = [](std::string_view text) {
    LineReader lines(TextInMemory{"in", text});
    return content_of(lines) == Content::kText;
  };
  for (const char* folder : {"accept", "twins"}) {
    for (const std::string& file : list_files({source_path("tests/data/cases/") + folder})) {
      EXPECT_TRUE(file.ends_with(".gz") || !is_text(contents_of(file))) << file;
    }
  }
  for (const std::string& file : list_files({source_path("tests/data/cases/text")})) {
    EXPECT_TRUE(is_text(contents_of(file))) << file;
  }
  for (const char* text :
       {"Hello", "Hello world\n", "我们喜欢大海。\n", "# Title\n\nIt left at dawn.\n"}) {
    EXPECT_TRUE(is_text(text)) << text;
  }
  EXPECT_FALSE(is_text("The\nferry\nleft\n.\n"));
}

TEST(TextOrTable, LooksPastATitlePageAndOwnsToDoubt) {
  const auto content = [](const std::string& text) {
    LineReader lines(TextInMemory{"in", text});
    return content_of(lines);
  };
  for (const std::string opening :
       {"Harbour Days\nFirst Part\nChapter One\n", "Title:\tHarbour Days\nDate:\tMonday\n",
        "Chapter 1\tFog\n", "Name: _ _ _ _\n", "CONTENTS\nIntroduction\nMethods\n"}) {
    EXPECT_EQ(content(opening), Content::kLikelyTable) << opening;
    EXPECT_EQ(content(opening + "\nThe ferry left at dawn, and we slept.\n"), Content::kText);
  }
  EXPECT_EQ(content("床前明月光，\n疑是地上霜。\n举头望明月，\n低头思故乡。\n"), Content::kText);
  EXPECT_EQ(content("Go\tVB\t0\n\nThe ferry left at dawn, and we slept.\n"), Content::kTable);
}

}  // namespace
}  // namespace arcmix
