#include "model/annotator.h"
#include "model/column_check.h"
#include "support/models.h"

namespace arcmix {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Stream, GivesTheSameTextInOrderOnAnyNumberOfThreads) {
  const auto pipeline = stored_model();
  const auto run = [&](unsigned threads) {
    SourceReader reader(std::vector<std::string>(40, source_path("data/sample/train.conllu")), {});
    std::string text;
    const TextSink sink = [&](std::string_view piece) { text += piece; };
    annotate_stream(*pipeline, {true, true}, reader, threads, sink, sink);
    return text;
  };
  const std::string alone = run(1);
  EXPECT_THAT(alone, testing::StartsWith("# sent_id = train-1\n"));
  EXPECT_TRUE(run(4) == alone);
}

TEST(Stream, StopsAllThreadsWhenWritingFails) {
  const auto pipeline = stored_model();
  SourceReader reader(std::vector<std::string>(100, source_path("data/sample/train.conllu")), {});
  const TextSink full = [](std::string_view) { fail("disk full"); };
  EXPECT_EQ(error_of([&] { annotate_stream(*pipeline, {}, reader, 4, full, full); }), "disk full");
}

TEST(ColumnCheck, RefusesALackOfFeaturesThatTheTagsDoNotImply) {
  ModelSpec model;
  model.schema = {ColumnSet().set(kUposColumn).set(kFeatsColumn), false};
  model.templates = TemplateSet::parse("[arc]\nh.tag", "f");
  model.analyses = {{"NOUN", "", "Case=Nom", 10, 0}, {"NOUN", "", "Case=Acc", 10, 0}};
  ColumnCheck::Evidence evidence;
  std::vector<Row> nouns(2, {"a", "", "NOUN", "", "", ""});
  const auto check = [&] { ColumnCheck(model).check(nouns, evidence, [] { return "f:1"; }); };
  check();
  EXPECT_THAT(error_of(check), HasSubstr("f:1: the input has no FEATS, which this model needs"));
}

TEST(ColumnCheck, TellsAMissingColumnFromWordsThatRightlyLackIt) {
  ModelSpec model;
  model.schema = {ColumnSet().set(kUposColumn).set(kFeatsColumn), false};
  model.templates = TemplateSet::parse("[arc]\nh.tag", "f");
  model.analyses = {{"NOUN", "", "Case=Nom", 10, 0}, {"PUNCT", "", "", 10, 0}};
  const ColumnCheck columns(model);
  ColumnCheck::Evidence evidence;
  const auto check = [&](std::string_view upos, std::string_view feats) {
    Row token{"a", "", upos, "", feats, ""};
    return columns.check({&token, 1}, evidence, [] { return "f:1"; });
  };
  EXPECT_THAT(check("PUNCT", ""), ElementsAre());
  EXPECT_THAT(check("NOUN", ""), ElementsAre(HasSubstr("f:1: the input has no FEATS")));
  EXPECT_THAT(check("NOUN", ""), ElementsAre());
  EXPECT_THAT(error_of([&] { check("", ""); }), HasSubstr("train --tagger"));
  evidence = {};
  check("NN", "Case=Nom");
  EXPECT_THAT(error_of([&] { check("NN", "Case=Nom"); }), HasSubstr("not in the model's tag set"));
}

}  // namespace
}  // namespace arcmix
