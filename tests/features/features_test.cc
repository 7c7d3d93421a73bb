#include <map>
#include <set>

#include "features/part_keys.h"
#include "features/presets.h"
#include "features/word_keys.h"
#include "support/docs.h"
#include "support/files.h"
#include "support/trees.h"

namespace arcmix {
namespace {

using testing::HasSubstr;
using enum Attribute;

constexpr TagSchema kAllColumns{ColumnSet(15), true};

TEST(Templates, ReportAMistakeWithItsLine) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[arc]\nh.frm", "f:2: unknown attribute 'frm'; did you mean 'form'"},
           {"# note\r\n\r\n[ark]", "f:3: unknown section"},
           {"h.form", "f:1: a template must come after"},
           {"[arc]\ng.form", "f:2: 'g.form' cannot be used in [arc]"},
           {"[arc]\nh+4.form", "f:2: 'h+4.form': an offset"},
           {"[arc]\nh.form gdir", "f:2: 'gdir' cannot"},
           {"[arc]\nh.feat d.feat", "f:2: 'd.feat' is a second"},
           {"[arc]\nh.tag h.tag", "f:2: 'h.tag' stands twice"},
           {"[arc]\nh.tag dir\ndir h.tag", "f:3: this template is already"},
           {"[tagger]\nd+1.tag", "f:2: 'd+1.tag' is not known"}}) {
    const std::string source = text;
    EXPECT_THAT(error_of([&] { TemplateSet::parse(source, "f"); }), HasSubstr(cause));
  }
}

TEST(Templates, ReadBackWhatTheyWrite) {
  for (const Preset preset : {Preset::kFast, Preset::kStandard, Preset::kAccurate}) {
    const std::string text = preset_templates(preset, 200'000).text();
    EXPECT_EQ(TemplateSet::parse(text, "f").text(), text);
    EXPECT_EQ(preset_templates(preset, 200'000)[Section::kSibling].empty(),
              preset == Preset::kFast);
  }
}

TEST(Templates, HaveMoreWordsInThemFromAMillionWords) {
  const auto arcs = [](Preset preset, uint64_t words) {
    return preset_templates(preset, words)[Section::kArc].size();
  };
  EXPECT_GT(arcs(Preset::kStandard, 1'000'000), arcs(Preset::kStandard, 999'999));
  EXPECT_EQ(arcs(Preset::kFast, 1'000'000), arcs(Preset::kFast, 999'999));
}

TEST(Templates, DropWhatTheDataLacksAndKnowWhatTheyUse) {
  TemplateSet set = TemplateSet::parse("[arc]\nh.lemma\nh.stem d.tag\nagree.case", "f");
  const TagSchema tags_only{ColumnSet().set(kXposColumn), true};
  EXPECT_EQ(set.columns_used(kAllColumns), kAllColumns.columns);
  set.restrict_to(tags_only);
  EXPECT_EQ(set.text(), "[arc]\nd.tag h.stem\n");
  EXPECT_EQ(set.columns_used(tags_only), tags_only.columns);
}

TEST(Words, WorkOnUnicodeCharacters) {
  std::vector<Row> tokens(5);
  size_t next = 0;
  for (const char* form : {"ÉTÉ", "e\u0301te\u0301", "thé", "Жук-29", "Mig-7"})
    tokens[next++].form = form;
  Arena arena;
  OwnDoc own;
  const Words words(own.add(tokens), TagSchema(), arena);
  EXPECT_EQ(words[1][kForm], words[2][kForm]);
  EXPECT_NE(words[1][kCased], words[2][kCased]);
  EXPECT_EQ(words[1][kSuffix1], words[3][kSuffix1]);
  EXPECT_NE(words[1][kSuffix2], words[3][kSuffix2]);
  EXPECT_EQ(words[4][kShape], words[5][kShape]);
  EXPECT_NE(words[1][kShape], words[2][kShape]);
}

std::vector<Row> random_tagged_words(size_t count, Random& random) {
  constexpr std::array kTags{"VERB", "NOUN", "PUNCT", "CCONJ"};
  constexpr std::array kFeats{"", "Case=Nom", "Case=Acc|Number=Sing"};
  constexpr std::array kForms{"a", "b", "c"};
  std::vector<Row> tokens(count);
  for (Row& token : tokens) {
    token.form = kForms[random.below(3)];
    token.upos = kTags[random.below(4)];
    token.feats = kFeats[random.below(3)];
  }
  return tokens;
}

/// The features of the arc from `h` to `d` as strings, worked out with loops.
std::vector<std::string> plain_features(const std::vector<Row>& tokens, size_t h, size_t d) {
  const Row& head = tokens[h - 1];
  const Row& word = tokens[d - 1];
  std::multiset<std::string_view> between;
  for (size_t i = std::min(h, d) + 1; i < std::max(h, d); ++i) between.insert(tokens[i - 1].upos);
  const auto few = [&](std::string_view tag) { return std::min<size_t>(between.count(tag), 2); };
  const int agree = head.feats.empty() || word.feats.empty() ? 0 : head.feats == word.feats ? 1 : 2;
  std::vector<std::string> features{
      fmt::format("1 {} {} {}", head.form, word.form, h < d),
      fmt::format("2 {} {}", h == 1 ? "root" : tokens[h - 2].upos, word.upos),
      fmt::format("3 {} {} {}", few("VERB"), few("PUNCT"), few("CCONJ")),
      fmt::format("4 {} {} {}", few(head.upos), few(word.upos), agree)};
  for (const std::string_view tag : std::set(between.begin(), between.end())) {
    features.push_back(fmt::format("5 {} {}", head.upos, tag));
  }
  return features;
}

TEST(PartKeys, MatchPlainStringFeaturesOneToOneOnEveryInstructionSet) {
  const KeyLayout layout(
      TemplateSet::parse("[arc]\nh.coarse between.coarse\nh.form d.form dir\nh-1.upos d.upos\n"
                         "verbs puncts conjs\nhtwins dtwins agree.case",
                         "f"),
      Section::kArc);
  // A key and a string stand for the same feature if the same arcs have them.
  std::map<std::string, std::vector<int>> arcs_by_string;
  std::map<Key, std::vector<int>> arcs_by_key;
  int arc = 0;
  for_each_instruction_set([&] {
    Random random({1});
    Arena arena;
    for (const uint16_t length : {2, 7, 20}) {
      const std::vector<Row> tokens = random_tagged_words(length, random);
      OwnDoc own(kAllColumns);
      const Words words(own.add(tokens), kAllColumns, arena);
      const Gaps gaps(words, arena);
      const PartKeys keys(layout, words, gaps, arena);
      const auto absent = static_cast<uint16_t>(words.absent());
      std::vector<Part> parts;
      for (uint16_t h = 1; h <= length; ++h) {
        for (uint16_t d = 1; d <= length; ++d) {
          if (h != d) parts.push_back({h, d, absent, absent, absent, h < d});
        }
      }
      const KeyGroups groups = keys.of(parts, arena);
      for (size_t i = 0, key = 0; i < parts.size(); ++i, ++arc) {
        for (; key < groups.ends[i]; ++key) arcs_by_key[groups.keys[key]].push_back(arc);
        for (const auto& text : plain_features(tokens, parts[i].head, parts[i].dependent)) {
          arcs_by_string[text].push_back(arc);
        }
      }
    }
  });
  const auto values_of = [](const auto& map) {
    std::multiset<std::vector<int>> values;
    for (const auto& entry : map) values.insert(entry.second);
    return values;
  };
  EXPECT_GT(arcs_by_key.size(), 50U);
  EXPECT_TRUE(values_of(arcs_by_key) == values_of(arcs_by_string));
}

TEST(WordKeys, GiveAKeyForEachChildAndFeature) {
  const WordKeys keys(TemplateSet::parse("[label]\nbias\nchild.form\nd.feat", "f"),
                      Section::kLabel);
  std::vector<Row> tokens(3);
  tokens[0].form = tokens[2].form = "a";
  tokens[1] = {"b", "", "X", "", "Case=Acc|Number=Sing", ""};
  Arena arena;
  OwnDoc own(kAllColumns);
  const Words words(own.add(tokens), kAllColumns, arena);
  Surroundings around(words, 2);
  const std::array<uint32_t, 2> children{1, 3};
  around.children = children;
  const std::span<const Key> found = keys.of(words, around, arena);
  EXPECT_EQ(found.size(), 5U);
  EXPECT_EQ(std::set(found.begin(), found.end()).size(), 4U);
}

}  // namespace
}  // namespace arcmix
