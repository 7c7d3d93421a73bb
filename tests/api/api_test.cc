#include <thread>

#include "arcmix/arcmix.h"
#include "support/files.h"
#include "support/trees.h"

namespace arcmix {
namespace {

using testing::HasSubstr;

Model stored_model() { return Model::load(source_path("tests/data/formats/v1.model")); }

TEST(Api, WritesBackWhatItReadWithOnlyTheChanges) {
  const Folder folder;
  const std::string path = source_path("tests/data/cases/accept/empty-nodes.conllu");
  std::vector<Sentence> sentences = read_treebank(path);
  sentences[0].words[1].label = "changed";
  write_treebank(folder.path("out.conllu"), sentences);
  std::string expected = contents_of(path);
  expected.replace(expected.find("advmod"), 6, "changed");
  EXPECT_EQ(contents_of(folder.path("out.conllu")), expected);

  sentences[0].words.pop_back();
  write_treebank(folder.path("out.gz"), sentences);
  EXPECT_TRUE(read_treebank(folder.path("out.gz"))[0].words == sentences[0].words);
  write_treebank(folder.path("out.tab"), {sentences[0]}, Format::kMalt);
  EXPECT_EQ(contents_of(folder.path("out.tab")), "Cold\tJJ\t0\troot\noutside\tRB\t1\tchanged\n\n");
}

TEST(Api, TrainsFromTypedSettingsAndNamesTheOptionAtFault) {
  const Folder folder;
  const std::string data = source_path("data/sample/train.conllu");
  Training typed{.settings = {.train = {data}, .model = folder.path("a"), .preset = Preset::kFast}};
  train(typed);
  train({.options = {"--train", data, "--model", folder.path("b"), "--preset=fast"}});
  EXPECT_TRUE(contents_of(folder.path("a")) == contents_of(folder.path("b")));

  typed.settings.shards = 0;
  try {
    train(typed);
    ADD_FAILURE() << "it trained on no shards";
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::StartsWith("--shards must be"));
    EXPECT_EQ(error.parts()[1].text, "--shards");
    EXPECT_TRUE(error.parts()[1].is_command_line);
  }
}

TEST(Api, ParsesBareWords) {
  const Sentence parsed = stored_model().parse_words({"The", "baker", "opens", "the", "gate", "."});
  EXPECT_EQ(parsed.words[1].upos, "NOUN");
  EXPECT_EQ(parsed.words[1].head, 3);
  EXPECT_EQ(parsed.words[1].label, "nsubj");
  EXPECT_TRUE(stored_model().parse_words({}).words.empty());
}

TEST(Api, OneModelServesManyThreads) {
  const Model model = stored_model();
  const std::vector<Sentence> gold = read_treebank(source_path("data/sample/train.conllu"));
  std::vector<std::vector<Sentence>> results(4, gold);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (std::vector<Sentence>& result : results) {
      threads.emplace_back([&] {
        for (Sentence& sentence : result) {
          for (Word& word : sentence.words) word = {word.form};
          model.parse(sentence);
        }
      });
    }
  }
  for (const std::vector<Sentence>& result : results) {
    EXPECT_EQ(score(results[0], result, Convention::kUd).las, 100);
  }
  EXPECT_GT(score(gold, results[0], Convention::kUd).las, 90);
}

TEST(Api, WritesMaltTabInOneWidthAndScoresNoPartialTrees) {
  const Folder folder;
  std::vector<Sentence> sentences = read_treebank(folder.write("in", "Go\tVB\n\nStay\tVB\n"));
  sentences[1].words[0].head = 0;
  write_treebank(folder.path("out"), sentences);
  EXPECT_EQ(contents_of(folder.path("out")), "Go\tVB\t_\n\nStay\tVB\t0\n\n");
  EXPECT_THAT(error_of([&] { score(sentences, sentences, Convention::kPtb); }),
              HasSubstr("no head"));
}

TEST(Api, KeepsAnyArcsOfAnyTree) {
  const std::vector<Sentence> sample = read_treebank(source_path("data/sample/train.conllu"));
  Random random({1});
  for (const std::string name : {"v1", "v1.crossing", "v1.third-order"}) {
    const Model model = Model::load(source_path("tests/data/formats/" + name + ".model"));
    for (int trial = 0; trial < 100; ++trial) {
      // The first ones are long enough to be parsed in pieces.
      const HeadList tree = random_tree(trial < 3 ? 450 : 1 + random.below(30), random);
      Sentence given;
      for (size_t i = 1; i < tree.size(); ++i) {
        Word& word = given.words.emplace_back(sample[random.below(sample.size())].words[i % 3]);
        word.head = static_cast<int>(random.below(3)) <= trial % 3 ? tree[i] : -1;
        word.label = random.below(3) > 0 ? "" : tree[i] == 0 ? "root" : i % 2 ? "nsubj" : "new";
      }
      Sentence parsed = given;
      model.parse_all({&parsed, 1}, {.keep_arcs = true});
      HeadList heads{0};
      for (size_t i = 0; i < given.words.size(); ++i) {
        const Word& wanted = given.words[i];
        const Word& word = parsed.words[i];
        heads.push_back(word.head);
        ASSERT_TRUE(wanted.head == -1 || word.head == wanted.head) << name << ' ' << trial;
        ASSERT_TRUE(wanted.label.empty() || word.label == wanted.label) << name << ' ' << trial;
        ASSERT_EQ(word.head == 0, word.label == "root") << name << ' ' << trial;
      }
      ASSERT_TRUE(is_tree_with_one_root(heads)) << name << ' ' << trial;
    }
  }
}

TEST(Api, RefusesArcsThatFitNoTreeOnlyIfTheyAreToBeKept) {
  const auto error_for = [](int first_head, int second_head) {
    Sentence sentence{
        {{.form = "Rain", .head = first_head}, {.form = "fell", .head = second_head}}};
    std::string error = error_of([&] {
      stored_model().parse_all({&sentence, 1}, {.keep_arcs = true});
    });
    EXPECT_EQ(sentence.words[0].head, first_head);
    return error;
  };
  EXPECT_THAT(error_for(2, 1), HasSubstr("cycle"));
  EXPECT_THAT(error_for(0, 0), HasSubstr("two roots"));
  EXPECT_THAT(error_for(3, -1), HasSubstr("head"));
  EXPECT_THAT(error_for(-2, -1), HasSubstr("head"));
  Sentence two_roots{{{.form = "Rain", .head = 0}, {.form = "fell", .head = 0}}};
  stored_model().parse_all({&two_roots, 1});
  EXPECT_EQ(std::ranges::count(two_roots.words, 0, &Word::head), 1);
}

TEST(Api, GivesConfidenceThatSurvivesAFile) {
  const Model model = Model::load(source_path("tests/data/formats/v2.model"));
  ASSERT_TRUE(model.has_confidence());
  std::vector<Sentence> sentences = read_treebank(source_path("data/sample/test.conllu"));
  std::vector<Sentence> plain = sentences;
  model.parse_all(plain);
  model.parse_all(sentences, {.confidence = true});
  EXPECT_EQ(score(plain, sentences, Convention::kUd).las, 100);
  EXPECT_FALSE(plain[0].confidence);
  for (const Word& word : sentences[0].words) {
    for (const std::optional<double> thousandths :
         {word.head_probability, word.label_probability}) {
      EXPECT_GT(thousandths.value_or(0), 0);
      EXPECT_LT(thousandths.value_or(1), 1);
    }
  }

  const Folder folder;
  write_treebank(folder.path("out.conllu"), sentences);
  const Sentence again = read_treebank(folder.path("out.conllu"))[0];
  EXPECT_TRUE(again.words == sentences[0].words);
  EXPECT_TRUE(again.confidence && again.confidence == sentences[0].confidence);
  sentences[0].words[0].head_probability = 1.5;
  EXPECT_THAT(error_of([&] { write_treebank(folder.path("out.conllu"), sentences); }),
              HasSubstr("from 0 to 1"));

  model.parse(sentences[1]);
  EXPECT_TRUE(sentences[1].words == plain[1].words);
  EXPECT_FALSE(stored_model().has_confidence());
  EXPECT_THAT(error_of([&] { stored_model().parse_all(plain, {.confidence = true}); }),
              HasSubstr("no calibration"));
}

TEST(Api, ReadsAndScoresPartialTrees) {
  const Folder folder;
  const std::string path =
      folder.write("in", "Rain\tNN\t2\tsubj\nfell\tVB\t_\t_\nhard\tRB\t2\t_\n");
  const std::vector<Sentence> gold = read_treebank(path);
  EXPECT_THAT(error_of([&] { score(gold, gold, Convention::kUd); }), HasSubstr("have no head"));
  std::vector<Sentence> system = gold;
  system[0].words[1].head = 0;
  system[0].words[2].head = 1;
  const Scores scores = score_partial(gold, system, Convention::kUd);
  EXPECT_EQ(scores.words, 2U);
  EXPECT_EQ(scores.uas, 50);
}

TEST(Api, KeepsTheColumnsOfOtherTables) {
  const Folder folder;
  const std::string plus = source_path("tests/data/cases/other-tools/plus-fewer-columns.conllup");
  std::vector<Sentence> sentences = read_treebank(plus);
  write_treebank(folder.path("out"), sentences);
  EXPECT_EQ(contents_of(folder.path("out")), contents_of(plus));
  write_treebank(folder.path("out"), {sentences[1]});
  EXPECT_TRUE(read_treebank(folder.path("out"))[0].words == sentences[1].words);

  std::vector<Sentence> table = read_table(folder.write("in", "O\tGo\n\nO\tStay\n"), "_,FORM");
  table[1].words[0].head = 0;
  write_treebank(folder.path("out"), table);
  EXPECT_EQ(contents_of(folder.path("out")), "O\tGo\t_\t_\n\nO\tStay\t0\t_\n\n");

  sentences.push_back(table[1]);
  EXPECT_THAT(error_of([&] { write_treebank(folder.path("out"), sentences); }),
              HasSubstr("give a format"));
  write_treebank(folder.path("out"), sentences, Format::kConll09);
  EXPECT_EQ(read_treebank(folder.path("out"))[2].words[0].head, 0);
}

TEST(Api, WritesConllXInOneWidth) {
  const Folder folder;
  std::vector<Sentence> sentences =
      read_treebank(folder.write("in", "1\ta\ta\tN\tNN\t_\n\n1\tb\tb\tN\tNN\t_\n"));
  sentences[1].words[0].head = 0;
  write_treebank(folder.path("out"), sentences);
  EXPECT_EQ(contents_of(folder.path("out")),
            "1\ta\ta\tN\tNN\t_\t_\t_\n\n1\tb\tb\tN\tNN\t_\t0\t_\n\n");
}

TEST(Api, ReadsAndWritesInMemory) {
  const std::string text = "# text = Été\n1\tÉté\tété\tNOUN\t_\t_\t0\troot\t_\tTokenRange=2:5\n\n";
  const std::vector<Sentence> sentences = treebank_from_string(text);
  EXPECT_EQ(sentences[0].words[0].start, 2U);
  EXPECT_EQ(sentences[0].words[0].end, 5U);
  EXPECT_TRUE(sentences[0].words[0] == (Word{"Été", "été", "NOUN", "", "", 0, "root"}));
  EXPECT_EQ(treebank_to_string(sentences), text);
  EXPECT_EQ(treebank_to_string(sentences, Format::kMalt), "Été\tNOUN\t0\troot\n\n");
  EXPECT_THAT(error_of([] { treebank_from_string("a\tN\t7\n"); }), HasSubstr("<text>:1: head 7"));
  EXPECT_THAT(error_of([] { Model::from_bytes("junk", "mine"); }), HasSubstr("mine: "));
}

TEST(Api, TrainsFromMemoryAndParsesRawText) {
  const Folder folder;
  Training training{{"--model", folder.path("model"), "--raw-text", "--epochs=2", "--threads=1"},
                    read_treebank(source_path("data/sample/train.conllu"))};
  std::string last_epoch;
  training.on_epoch = [&](const std::string& json) { last_epoch = json; };
  const Model model = Model::from_bytes(contents_of(train(training)));
  EXPECT_THAT(last_epoch, HasSubstr(R"("stage":"parser","epoch":2,)"));
  EXPECT_TRUE(model.can_tokenise() && model.can_lemmatise());

  std::vector<Sentence> sentences = model.tokenise("Éa\n  The baker opens.", TextLayout::kLines);
  EXPECT_TRUE(model.parse_all(sentences).empty());
  ASSERT_EQ(sentences.size(), 2U);
  const Word& verb = sentences[1].words.at(2);
  EXPECT_EQ(verb.lemma, "open");
  EXPECT_EQ(verb.head, 0);
  EXPECT_EQ(verb.start, 15U);
  EXPECT_EQ(verb.end, 20U);
  EXPECT_THAT(treebank_to_string(sentences), HasSubstr("# text = The baker opens.\n"));
  EXPECT_THAT(error_of([] { stored_model().tokenise("Go."); }), HasSubstr("no tokeniser"));
}

TEST(Api, WhatACallbackThrowsEndsTraining) {
  const Folder folder;
  Training training{{"--model", folder.path("model")},
                    read_treebank(source_path("data/sample/dev.conllu"))};
  training.on_progress = [](const std::string& /*line*/) { throw std::range_error("enough"); };
  EXPECT_THROW(train(training), std::range_error);
  EXPECT_FALSE(std::filesystem::exists(folder.path("model")));
  training.on_progress = {};
  training.train = {Sentence{{{.form = "Go", .xpos = "VB", .head = 1}}}};
  EXPECT_THAT(error_of([&] { train(training); }), HasSubstr("<train>:1: cycle"));
}

TEST(Api, ParsesABatchAsItsSentencesAlone) {
  const Model model = stored_model();
  const std::vector<Sentence> sample = read_treebank(source_path("data/sample/train.conllu"));
  std::vector<Sentence> batch;
  for (int copy = 0; copy < 12; ++copy) batch.insert(batch.end(), sample.begin(), sample.end());
  std::vector<Sentence> alone = batch;
  model.parse_all(batch, {.retag = true});
  for (Sentence& sentence : alone) {
    model.tag(sentence);
    model.parse(sentence);
  }
  EXPECT_EQ(treebank_to_string(batch), treebank_to_string(alone));
}

TEST(Api, RefusesWhatNoFileCouldHold) {
  const Model model = stored_model();
  EXPECT_THAT(error_of([&] { model.parse_words({"a", "b\tc"}); }), HasSubstr("word 2"));
  EXPECT_THAT(error_of([&] { model.parse_words({"\xE9"}); }), HasSubstr("UTF-8"));
  EXPECT_THAT(error_of([&] { model.parse_words({""}); }), HasSubstr("empty"));
  EXPECT_THAT(error_of([&] { model.parse_words({std::string(4097, 'a')}); }),
              HasSubstr("4096 bytes"));
  EXPECT_THAT(error_of([] { Model::load("no-such.model"); }), HasSubstr("no-such.model"));
  EXPECT_THAT(error_of([] { score({Sentence{{{"a"}}}}, {Sentence{{{"b"}}}}, Convention::kUd); }),
              HasSubstr("different words"));
}

TEST(Api, RefusesWordsInAScriptThatTheModelNeverSaw) {
  EXPECT_THAT(error_of([] { stored_model().parse_words(std::vector<std::string>(30, "паром")); }),
              testing::HasSubstr("script that the model never saw"));
}

}  // namespace
}  // namespace arcmix
