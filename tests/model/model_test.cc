#include <atomic>
#include <new>

#include "decode/eisner.h"
#include "features/presets.h"
#include "pipeline/annotator.h"
#include "stages/parser/tree_parts.h"
#include "support/files.h"
#include "support/trees.h"
#include "support/weights.h"
#include "mixing/learner.h"

namespace {
std::atomic<size_t> heap_allocations = 0;
}  // namespace

// Sanitizers bring their own allocator, which replacing this would take away from every test.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void* operator new(size_t bytes) {
  ++heap_allocations;
  if (void* memory = std::malloc(std::max<size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
#endif

namespace arcmix {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::unique_ptr<Pipeline> stored_model() {
  return Pipeline::load(File::open(source_path("tests/data/formats/v1.model")));
}

ModelSpec description_for(Preset preset, bool crossing) {
  ModelSpec model;
  model.schema = {ColumnSet().set(kXposColumn), true};
  model.templates = preset_templates(preset);
  model.templates.restrict_to(model.schema);
  model.templates.clear(Section::kTagger);
  model.crossing = crossing;
  model.piece_length = 20;
  model.beam = {4, 4 * kOne};
  model.labels = {{"root", 1, 0}, {"a", 0, 1}, {"b", 0, 1}};
  return model;
}

std::vector<Token> random_tokens(size_t count, Random& random) {
  constexpr std::array kWords{"the", "dog", "saw", ",", "and", "."};
  std::vector<Token> tokens(count);
  for (Token& token : tokens) {
    token.form = kWords[random.below(kWords.size())];
    token.xpos = kWords[random.below(kWords.size())];
  }
  return tokens;
}

/// A model with random weights, which it also keeps as training would.
struct Nonsense {
  Nonsense(Preset preset, bool crossing, Weight range, Random& random)
      : pipeline(description_for(preset, crossing)) {
    Arena arena;
    for (int i = 0; i < 30; ++i) {
      const Arena::Scope scope(arena);
      learn(random_tokens(12, random), range, random, arena);
    }
    pipeline.set_weights(Stage::kPruner, pack(pruner));
    pipeline.set_weights(Stage::kParser, pack(parser));
  }

  /// Moves the features of a random tree and of the one that the parser prefers.
  void learn(std::span<const Token> tokens, Weight range, Random& random, Arena& arena) {
    const ParserInput input(pipeline.words_of(tokens, arena), arena);
    const ConstTree gold = projectivise(random_tree(tokens.size(), random), arena);
    const auto scatter = [&](WeightTable& table, Key key) {
      table.add(key, static_cast<Weight>(random.below(2 * range)) - range, kMaxWeight);
    };
    for (const KeyWeight term : pipeline.pruner().study(input, pruner, gold, arena).terms) {
      scatter(pruner, term.key);
    }
    const Mistake mistake = pipeline.parser().study(
        input, pipeline.pruner().prune(input, pruner, gold, arena), parser, gold, {kOne}, arena);
    for (const Key key : mistake.wanted) scatter(parser, key);
    for (const Key key : mistake.chosen) scatter(parser, key);
  }

  Pipeline pipeline;
  WeightTable pruner{100000};
  WeightTable parser{200000};
};

TEST(Pipeline, AlwaysGivesATreeWithOneRootWhateverTheWeights) {
  Random random({1});
  Arena arena;
  for (const Preset preset : {Preset::kFast, Preset::kStandard, Preset::kAccurate}) {
    for (const bool crossing : {false, true}) {
      const Nonsense model(preset, crossing, crossing ? kOne : kMaxWeight, random);
      for (size_t length = 1; length < 70; length += 1 + length / 8) {
        std::vector<Token> tokens = random_tokens(length, random);
        model.pipeline.parse(std::array{std::span(tokens)}, arena);
        HeadList heads{0};
        for (const Token& token : tokens) {
          heads.push_back(token.head);
          EXPECT_EQ(token.label == "root", token.head == 0);
        }
        ASSERT_TRUE(is_tree_with_one_root(heads));
        EXPECT_TRUE(crossing || crossing_arcs(heads) == 0);
      }
    }
  }
}

TEST(Pipeline, ParsesABatchAsItDoesEachSentenceAlone) {
  Random random({4});
  Arena arena;
  const auto pipeline = stored_model();
  std::vector<std::vector<Token>> together;
  for (const size_t length : {5, 0, 300, 1, 21, 20})
    together.push_back(random_tokens(length, random));
  for (std::vector<Token>& tokens : together) pipeline->tag(tokens, false, arena);
  std::vector<std::vector<Token>> alone = together;
  pipeline->parse(std::vector<std::span<Token>>(together.begin(), together.end()), arena);
  for (size_t i = 0; i < alone.size(); ++i) {
    pipeline->parse(std::array{std::span(alone[i])}, arena);
    EXPECT_TRUE(std::ranges::equal(alone[i], together[i], {}, &Token::head, &Token::head));
    EXPECT_TRUE(std::ranges::equal(alone[i], together[i], {}, &Token::label, &Token::label));
  }
}

/// The decoder reads folded scores of some parts; updates use the keys of whole trees.
TEST(Parser, ChoosesTheTreeWhoseFeaturesWeighMost) {
  Random random({2});
  Arena arena;
  const std::vector<HeadList> trees = all_projective_trees(5);
  for (const Preset preset : {Preset::kFast, Preset::kStandard, Preset::kAccurate}) {
    const Nonsense model(preset, false, 1000, random);
    const WeightTable& weights = model.parser;
    size_t compared = 0;
    for (uint32_t trial = 0; trial < 24; ++trial) {
      const Arena::Scope scope(arena);
      const std::vector<Token> tokens = random_tokens(5, random);
      const ParserInput input(model.pipeline.words_of(tokens, arena), arena);
      const ArcMatrix none(5, 0, arena);
      const std::vector<ConstTree> some{trees[random.below(trees.size())], trees[trial],
                                        trees[trial + 1]};
      std::vector<ConstTree> allowed = some;
      if (trial % 4 == 0) allowed.assign(trees.begin(), trees.end());
      const Candidates candidates = select_candidates(none, {0, 0}, allowed, {5, {5, 0}, arena});
      for (const ConstTree other : allowed) {
        const Arena::Scope inner(arena);
        const Mistake mistake =
            model.pipeline.parser().study(input, candidates, weights, other, {}, arena);
        int64_t advantage = 0;
        for (const Key key : mistake.chosen) advantage += weights.find(key);
        for (const Key key : mistake.wanted) advantage -= weights.find(key);
        ASSERT_GE(advantage, 0);
        compared += advantage > 0 ? 1 : 0;
      }
    }
    EXPECT_GT(compared, 800U);
  }
}

TEST(Parser, LearnsFromCrossedArcsWhatItScoresThemBy) {
  ModelSpec model = description_for(Preset::kFast, true);
  model.templates = TemplateSet::parse("[arc]\nbias\n[crossed]\nh.form d.form", "f");
  const Pipeline pipeline(model);
  Arena arena;
  std::vector<Token> tokens;
  for (const char* form : {"a", "b", "c", "d"}) tokens.push_back({form, "", "", "X", "", ""});
  const ParserInput input(pipeline.words_of(tokens, arena), arena);
  const HeadList gold{0, 0, 1, 1, 2};
  const HeadList projective{0, 0, 1, 1, 3};
  const Candidates candidates = select_candidates(
      {4, 0, arena}, {0, 0}, std::array<ConstTree, 2>{gold, projective}, {4, {0, 0}, arena});
  WeightTable weights(100);
  const Mistake mistake = pipeline.parser().study(input, candidates, weights, gold, {}, arena);
  const auto update = learn_from({&mistake, 1}, Learner::kPerceptron, weights, arena);
  EXPECT_EQ(update.size(), 2U);  // For a-c and b-d.
  for (const KeyWeight change : update) weights.add(change.key, change.weight);
  EXPECT_TRUE(std::ranges::equal(pipeline.parser().parse(input, candidates, weights, arena), gold));
}

TEST(Pipeline, StaysInItsScratchMemoryWhenManyWordsCouldHeadAllOthers) {
  for (const size_t words : {40, 250}) {
    for (const size_t hubs : {1, 2, 5, 14}) {
      ModelSpec model = description_for(Preset::kAccurate, false);
      model.templates.clear(Section::kPruner);
      model.templates.complete_from(TemplateSet::parse("[pruner]\nh.form", "f"));
      model.beam = {14, 10 * kOne};
      const Pipeline pipeline(model);
      std::vector<Token> tokens(words, Token{"item", "", "", "NN", "", ""});
      for (size_t i = 0; i < hubs; ++i) tokens[i].form = "hub";
      HeadList gold(words + 1, 1);
      gold[1] = 0;

      Arena arena(Pipeline::scratch_bytes(words));
      const size_t planned = arena.reserved_bytes();
      const ParserInput input(pipeline.words_of(tokens, arena), arena);
      WeightTable weights(10);
      const KeyLayout layout(model.templates, Section::kPruner);
      const PartScorer scorer(layout, input, weights, {}, arena);
      weights.add(scorer.keys(std::array{input.arc(1, 2)}, arena).keys[0], kOne / 4);
      const Candidates candidates = pipeline.pruner().prune(input, weights, gold, arena);
      const Mistake mistake =
          pipeline.parser().study(input, candidates, weights, gold, {kOne}, arena);
      learn_from({&mistake, 1}, Learner::kPassiveAggressive, weights, arena);
      EXPECT_EQ(arena.reserved_bytes(), planned) << words << " words, " << hubs << " hubs";
    }
  }
}

TEST(Pipeline, UsesNoHeapToParseOrToLearnFromASentence) {
  const auto pipeline = stored_model();
  if (heap_allocations == 0) GTEST_SKIP() << "the sanitizer has its own allocator";
  Random random({3});
  Arena arena;
  std::vector<Token> tokens = random_tokens(30, random);
  const HeadList gold = random_tree(30, random);
  const WeightTable parser;
  annotate(*pipeline, {true, true}, std::array{std::span(tokens)}, arena);

  const size_t before = heap_allocations;
  annotate(*pipeline, {true, true}, std::array{std::span(tokens)}, arena);
  const Words words = pipeline->words_of(tokens, arena);
  const ParserInput input(words, arena);
  const WeightView& pruner = pipeline->pruner_weights();
  sum_by_key(pipeline->pruner().study(input, pruner, gold, arena).terms, arena);
  const Mistake mistake = pipeline->parser().study(
      input, pipeline->pruner().prune(input, pruner, gold, arena), parser, gold, {kOne}, arena);
  const size_t changes =
      learn_from({&mistake, 1}, Learner::kPassiveAggressive, parser, arena).size();
  EXPECT_EQ(heap_allocations, before);
  EXPECT_GT(changes, 0U);
}

TEST(Stream, GivesTheSameTextInOrderOnAnyNumberOfThreads) {
  const auto pipeline = stored_model();
  const auto run = [&](unsigned threads) {
    TextReader reader(std::vector<std::string>(40, source_path("data/sample/train.conllu")), {});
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
  TextReader reader(std::vector<std::string>(100, source_path("data/sample/train.conllu")), {});
  const TextSink full = [](std::string_view) { fail("disk full"); };
  EXPECT_EQ(error_of([&] { annotate_stream(*pipeline, {}, reader, 4, full, full); }), "disk full");
}

TEST(Tagger, KeepsGivenTagsAndFillsTheRestToMatch) {
  const auto pipeline = stored_model();
  Arena arena;
  std::vector<Token> tokens(3);
  tokens[0].form = "The";
  tokens[1].form = "baker";
  tokens[2] = {"boat", "", "", "VBZ", "", ""};
  pipeline->tag(tokens, true, arena);
  EXPECT_EQ(tokens[0].upos, "DET");
  EXPECT_EQ(tokens[2].xpos, "VBZ");
  EXPECT_THAT(tokens[2].feats, HasSubstr("Person=3"));
}

TEST(ColumnCheck, TellsAMissingColumnFromWordsThatRightlyLackIt) {
  ModelSpec model;
  model.schema = {ColumnSet().set(kUposColumn).set(kFeatsColumn), false};
  model.templates = TemplateSet::parse("[arc]\nh.tag", "f");
  model.analyses = {{"NOUN", "", "Case=Nom", 10, 0}, {"PUNCT", "", "", 10, 0}};
  const ColumnCheck columns(model);
  ColumnCheck::Evidence history;
  const auto check = [&](std::string_view upos, std::string_view feats) {
    const Token token{"a", "", upos, "", feats, ""};
    return columns.check({&token, 1}, history, [] { return "f:1"; });
  };
  EXPECT_THAT(check("PUNCT", ""), ElementsAre());
  EXPECT_THAT(check("NOUN", ""), ElementsAre(HasSubstr("f:1: the input has no FEATS")));
  EXPECT_THAT(check("NOUN", ""), ElementsAre());
  EXPECT_THAT(error_of([&] { check("", ""); }), HasSubstr("train --tagger"));
  history = {};
  for (int i = 0; i < 4; ++i) check("NN", "Case=Nom");
  EXPECT_THAT(check("NN", "Case=Nom"), ElementsAre(HasSubstr("not in the model's tag set")));
}

}  // namespace
}  // namespace arcmix
