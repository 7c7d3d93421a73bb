#include "model/column_check.h"
#include "model/sources.h"
#include "support/models.h"

namespace arcmix {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Parses the files into one table, and gives each piece of that to `write`.
void parse_together(const std::vector<std::string>& files, unsigned threads,
                    const std::function<void(const Segment&)>& write, Task task = {.retag = true}) {
  static const LoadedModel model(File::open(source_path("tests/data/formats/v1.model")));
  const RunOptions run{.model = &model, .task = task, .joins = true, .threads = threads};
  FileSource source(files, {}, run);
  run_sentences(source, printing_sink(Target::kTable, write), run);
}

std::string parsed_together(const std::vector<std::string>& files, unsigned threads = 1) {
  std::string text;
  parse_together(files, threads, [&](const Segment& segment) {
    if (segment.fault) std::rethrow_exception(segment.fault);
    text += segment.text;
  });
  return text;
}

TEST(Stream, GivesTheSameTextInOrderOnAnyNumberOfThreads) {
  const std::vector<std::string> files(40, source_path("data/sample/train.conllu"));
  const std::string alone = parsed_together(files);
  EXPECT_THAT(alone, testing::StartsWith("# sent_id = train-1\n"));
  EXPECT_THAT(alone, HasSubstr("# sent_id = train-1-40\n"));
  EXPECT_TRUE(parsed_together(files, 4) == alone);
}

TEST(Stream, StopsAllThreadsWhenWritingFails) {
  const std::vector<std::string> files(100, source_path("data/sample/train.conllu"));
  const auto full = [](const Segment& /*segment*/) { fail("disk full"); };
  EXPECT_EQ(error_of([&] { parse_together(files, 4, full, {.parse = false, .retag = true}); }),
            "disk full");
}

TEST(Stream, EndsNoParagraphWithoutASpaceWhereverABatchEnds) {
  const Folder folder;
  std::string paragraphs;
  for (int i = 0; i < 2500; ++i)
    paragraphs += "# newpar\n1\tGo\t_\tX\t_\t_\t_\t_\t_\tSpaceAfter=No\n\n";
  const std::string file = folder.write("a.conllu", paragraphs);
  const std::string text = parsed_together({file, file}, 3);
  EXPECT_EQ(std::ranges::count(text, '\n'), 3 * 5000);
  EXPECT_EQ(text.substr(text.find("SpaceAfter=No")), "SpaceAfter=No\n\n");
}

TEST(Stream, NeedsOneLayoutForOneOutput) {
  const Folder folder;
  const auto error_for = [&](std::string_view first, std::string_view second) {
    return error_of([&] {
      parsed_together({folder.write("a", first), folder.write("b", second)});
    });
  };
  EXPECT_EQ(error_for("Go\tVB\n", "Go\tVB\t0\tROOT\n"), "no error");
  EXPECT_EQ(error_for("1\ta\ta\tN\tNN\t_\t0\tx\t_\t_\n", "1\ta\ta\tNOUN\tNN\t_\t0\tx\t_\t_\n"),
            "no error");
  EXPECT_THAT(error_for("Go\tVB\n", "1\tGo\t_\tV\tVB\t_\n"),
              HasSubstr("b:1: this is CoNLL-X in 6"));
  EXPECT_THAT(error_for("1\tGo\t_\tV\tVB\t_\n", "1\tGo\t_\tV\tVB\t_\t0\tROOT\t_\t_\n"),
              HasSubstr("no program could read both"));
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
