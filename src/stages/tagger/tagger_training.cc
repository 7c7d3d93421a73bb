#include "base/spill_file.h"
#include "stages/lexicon_training.h"
#include "stages/run_defaults.h"
#include "stages/tagger/tagger.h"

namespace arcmix {
namespace {

class TaggerTrainer final : public StageTrainer {
 public:
  explicit TaggerTrainer(const Pipeline& pipeline)
      : pipeline_(pipeline),
        tagger_(pipeline.stage<Tagger>()),
        columns_(pipeline.spec().schema.columns) {}

  Update learn(const Example& example, const Step& step, Arena& arena) const override {
    BoundedList<Mistake> mistakes(arena, 2 * example.tokens.size());
    size_t wrong_words = 0;
    const Regularisation regularisation = step.regularisation();
    const auto decide = [&](size_t i, auto spelling, auto history, auto scores) {
      const auto compare = [&](const std::vector<uint16_t>& wanted,
                               const std::vector<uint16_t>& chosen) {
        if (wanted == chosen) return;
        const std::span<Key> features = arena.allocate<Key>(spelling.size() + history.size());
        std::ranges::copy(history, std::ranges::copy(spelling, features.begin()).out);
        mistakes.push_back({class_keys(features, wanted, tagger_.row_size(), arena),
                            class_keys(features, chosen, tagger_.row_size(), arena), 1});
      };
      // Later words see the tagger's own choices, as they will when it runs.
      const uint16_t best = tagger_.best_analysis(scores);
      const uint16_t gold = example.ids[i].analysis;
      if (tagger_.tag_set().member(gold).category == TagSet::kUntagged) return best;
      compare_with_rivals(gold, scores, regularisation.cost, compare);
      wrong_words += best == gold ? 0 : 1;
      return best;
    };
    tagger_.score_each(example.tokens, lexicon_for(example, step.run), step.weights, regularisation,
                       arena, decide);
    return {learn_from(mistakes.items(), step.learner, step.weights, arena), example.tokens.size(),
            wrong_words};
  }

  /// It is scored only on the columns that it predicts.
  void score_dev(std::span<Token> gold, std::span<Token> tokens, Convention convention,
                 StageCounts& counts, Arena& arena) const override {
    for (Token& token : gold) {
      if (!columns_[kUposColumn]) token.upos = {};
      if (!columns_[kXposColumn]) token.xpos = {};
      if (!columns_[kFeatsColumn]) token.feats = {};
    }
    std::ranges::copy(gold, tokens.begin());
    pipeline_.annotate({.parse = false, .retag = true, .last_stage = Tagger::kName}, {&tokens, 1},
                       arena);
    counts.tally.add(gold, tokens, convention);
  }

  DevResult dev_result(const StageCounts& counts) const override {
    return dev_result_of(counts.tally, {Metric::kTags, Metric::kUpos, Metric::kFeats});
  }

  void store_prediction(const Example& example, const StageRun& run, StageCounts& /*counts*/,
                        Arena& arena) override {
    jackknifed_.put(example.position,
                    tagger_.choose(example.tokens, false, lexicon_for(example, run), arena));
  }

  void recall_prediction(Example& example, Arena& arena) const override {
    tagger_.assign(jackknifed_.get<Tagger::Choice>(example.position, arena), example.tokens, false);
  }

 private:
  Lexicon::View lexicon_for(const Example& example, const StageRun& run) const {
    const Lexicon& lexicon = tagger_.lexicon();
    return lexicon.empty() ? lexicon.whole()
                           : lexicon.without(Stretches::of(run).number_of(example.position));
  }

  /// Calls `compare(gold's components, the rival's)` for the best category, and for the best
  /// analysis in the right category, each chosen with `cost` against the right one.
  template <class Compare>
  void compare_with_rivals(uint16_t gold, std::span<const Weight> scores, Weight cost,
                           Compare compare) const {
    const TagSet& tags = tagger_.tag_set();
    const TagSet::Member& wanted = tags.member(gold);
    const TagSet::Category& category = tags.category(wanted.category);
    const size_t rival = best_index(tags.category_count(), [&](size_t id) {
      return tags.category_score(id, scores) - (id == wanted.category ? cost : 0);
    });
    const size_t place = best_index(category.members.size(), [&](size_t at) {
      return category.member_score(at, scores) - (category.members[at] == gold ? cost : 0);
    });
    compare(category.components, tags.category(rival).components);
    compare(wanted.components, tags.member(category.members[place]).components);
  }

  const Pipeline& pipeline_;
  const Tagger& tagger_;
  ColumnSet columns_;
  SpillFile jackknifed_;
};

void configure_tagger(const Workload& work, ModelSpec& model) {
  if (model.templates[Section::kTagger].empty()) return;
  std::vector<std::string> components;
  if (model.has(Tagger::kName)) components = Tagger::components_of(model);
  TagSet::extend_components(model, components);
  if (components.size() > TagSet::kMostComponents) {
    fail(
        "{}: the tags are made of {} different parts (UPOS, XPOS or its letters, and each "
        "Feature=Value), and a tagger's limit is {}; does a tag column hold words?",
        work.options.train.front(), components.size(), TagSet::kMostComponents);
  }
  constexpr Weight kClose = kOne;
  const bool feeds_a_parser = !model.templates[Section::kArc].empty();
  model.stages
      .try_emplace(std::string(Tagger::kName),
                   Tagger::settings_for({}, feeds_a_parser ? kClose : 0))
      .first->second.set("components", std::move(components));
}

bool reads_lexicon(const ModelSpec& model) {
  return std::ranges::any_of(model.templates[Section::kTagger], [](const Template& feature) {
    return std::ranges::any_of(feature.atoms, comes_from_lexicon, &Atom::attribute);
  });
}

void survey_tags(const Workload& work, const Survey& survey, ModelSpec& model) {
  if (!reads_lexicon(model)) return;
  const auto note_tags = [&](const EncodedSentence& sentence, Arena& arena, const auto& note) {
    const Words words(sentence.tokens, model.schema, {}, arena);
    for (size_t i = 0; i < sentence.tokens.size(); ++i) {
      if (sentence.tokens[i].upos.empty() && sentence.tokens[i].xpos.empty()) continue;
      const WordHashes& word = words[static_cast<ptrdiff_t>(i + 1)];
      note(word[Attribute::kForm], static_cast<uint16_t>(word[Attribute::kTag]));
      note(stem_key(word), static_cast<uint16_t>(word[Attribute::kCoarse]));
    }
  };
  survey_lexicon(work, survey, note_tags, Values::kAll, model.stages.find(Tagger::kName)->second);
}

std::vector<StageRun> plan_tagger(const Workload& work, const ModelSpec& model,
                                  uint64_t max_weights) {
  constexpr uint32_t kEpochs = 8;
  constexpr uint32_t kFoldEpochs = 4;
  constexpr uint32_t kWordDropout = 10;
  constexpr uint64_t kSavedShare = 6;
  constexpr uint32_t kFolds = 4;

  const RunDefaults defaults(work, max_weights);
  StageRun whole = defaults.run(Tagger::kName, defaults.scaled(kEpochs), kSavedShare);
  whole.word_dropout = kWordDropout;
  const Stretches stretches = Stretches::for_corpus(work.train);
  whole.settings = stretches.record();
  std::vector<StageRun> runs;
  const bool feeds_others = model.parses() || model.has("lemmatiser");
  for (uint32_t fold = 0; fold < kFolds && feeds_others; ++fold) {
    StageRun& run = runs.emplace_back(whole);
    run.epochs = defaults.scaled(kFoldEpochs);
    run.held_out = {fold, kFolds, stretches.sentences};
    run.feeds_later_runs = true;
  }
  runs.push_back(whole);
  return runs;
}

}  // namespace

StageRecipe tagger_recipe() {
  return {.configure = configure_tagger,
          .plan = plan_tagger,
          .make_trainer = make_trainer<TaggerTrainer>,
          .survey = survey_tags,
          .survey_bytes = [](const Workload& work, uint64_t max_weights) {
            return lexicon_bytes(work, Tagger::kName, max_weights);
          }};
}

}  // namespace arcmix
