#include "learn/tagger/tagger_recipe.h"

#include <set>

#include "learn/recipe.h"
#include "learn/walk.h"
#include "stages/tagger/tagger.h"

namespace arcmix {
namespace {

/// The tagger's setting that says that a sentence without any FEATS has not been given them.
constexpr std::string_view kPartialFeats = "partial feats";

bool has_any_feats(std::span<const Token> sentence) {
  return std::ranges::any_of(sentence,
                             [](const Token& token) { return token.tags->filled[kFeatsColumn]; });
}

/// Whether the sentences without any FEATS have many words of a kind that has them elsewhere. A
/// whole treebank has such sentences too, but they are made of interjections and the like.
bool feats_are_partial(const std::vector<Analysis>& analyses, std::span<const uint64_t> without,
                       uint64_t all) {
  struct Words {
    uint64_t with_feats = 0;
    uint64_t rightly_bare = 0;
    uint64_t in_bare_sentences = 0;
  };
  std::map<std::string_view, Words> by_tag;
  for (size_t id = 0; id < analyses.size(); ++id) {
    const Analysis& analysis = analyses[id];
    Words& words = by_tag[analysis.upos.empty() ? analysis.xpos : analysis.upos];
    (analysis.feats.empty() ? words.rightly_bare : words.with_feats) +=
        analysis.count - without[id];
    words.in_bare_sentences += without[id];
  }
  uint64_t lacking = 0;
  for (const auto& [tag, words] : by_tag) {
    lacking += words.with_feats > 4 * words.rightly_bare ? words.in_bare_sentences : 0;
  }
  return lacking > all / 500;
}

/// The analyses that lack a tag which some other, with the same value in the other column, has.
std::vector<bool> lacking_a_tag(const std::vector<Analysis>& analyses, ColumnSet columns) {
  std::vector<bool> lacking(analyses.size());
  if (!columns[kUposColumn] || !columns[kXposColumn]) return lacking;
  std::set<std::string_view> paired_upos;
  std::set<std::string_view> paired_xpos;
  for (const Analysis& analysis : analyses) {
    if (analysis.upos.empty() || analysis.xpos.empty()) continue;
    paired_upos.insert(analysis.upos);
    paired_xpos.insert(analysis.xpos);
  }
  for (size_t id = 0; id < analyses.size(); ++id) {
    const Analysis& analysis = analyses[id];
    lacking[id] = (analysis.xpos.empty() && paired_upos.contains(analysis.upos)) ||
                  (analysis.upos.empty() && !paired_xpos.empty());
  }
  return lacking;
}

/// Components that two answers share would only cancel out.
std::span<const uint16_t> without(std::span<const uint16_t> own, std::span<const uint16_t> others,
                                  Arena& arena) {
  BoundedList<uint16_t> rest(arena, own.size());
  for (const uint16_t component : own) {
    if (std::ranges::find(others, component) == others.end()) rest.push_back(component);
  }
  return rest.items();
}

class TaggerTrainer final : public StageTrainer {
 public:
  explicit TaggerTrainer(const Pipeline& pipeline)
      : pipeline_(pipeline),
        tagger_(pipeline.stage<Tagger>()),
        columns_(pipeline.spec().schema.columns),
        known_(pipeline.spec()),
        varies_case_(varies_case(pipeline.spec())) {}

  Update learn(const Example& example, const Step& step, Arena& arena) const override {
    BoundedList<Mistake> mistakes(arena, 2 * example.tokens.size());
    size_t wrong_words = 0;
    if (varies_case_) vary_case(example.tokens, Random({step.draw}), example.vocabulary, arena);
    const Regularisation regularisation = step.regularisation();
    const bool has_feats = known_.has_feats(example);
    const auto decide = [&](size_t i, auto spelling, auto history, const TagSet::Scores& scores) {
      const auto compare = [&](std::span<const uint16_t> wanted, std::span<const uint16_t> chosen) {
        if (std::ranges::equal(wanted, chosen)) return;
        const std::span<Key> features = arena.allocate<Key>(spelling.size() + history.size());
        std::ranges::copy(history, std::ranges::copy(spelling, features.begin()).out);
        const auto keys_beyond = [&](auto own, auto others) {
          return class_keys(features, without(own, others, arena), tagger_.row_size(), arena);
        };
        mistakes.push_back({keys_beyond(wanted, chosen), keys_beyond(chosen, wanted), 1,
                            scores.total(chosen) - scores.total(wanted)});
      };
      // Later words see the tagger's own choices, as they will when it runs.
      const uint16_t best = tagger_.best_analysis(scores);
      const Token& token = example.tokens[i];
      const uint16_t gold = token.tags->id;
      if (has_feats && gold != kUnlisted &&
          tagger_.tag_set().member(gold).category != TagSet::kUntagged) {
        compare_with_rivals(gold, scores, regularisation.cost, compare);
        wrong_words += best == gold ? 0 : 1;
      } else if (token.tags->filled[kUposColumn] || token.tags->filled[kXposColumn]) {
        const ColumnSet known = known_.of(token, has_feats);
        compare_known_columns(token, known, scores, regularisation.cost, arena, compare);
        wrong_words += tagger_.tag_set().member(best).tags.agrees_with(*token.tags, known) ? 0 : 1;
      }
      return best;
    };
    tagger_.score_each(example.tokens, lexicon_for(example, step.run), step.weights, regularisation,
                       arena, decide);
    return {learn_from(mistakes.items(), step.learner, step.weights, arena), example.tokens.size(),
            wrong_words};
  }

  void score_dev(const DevSentence& sentence, StageCounts& counts, Arena& arena) const override {
    pipeline_.annotate({.parse = false, .retag = true, .last_stage = Tagger::kName}, sentence.doc);
    sentence.add_tags_to(counts.tally, columns_, arena);
  }

  DevResult dev_result(const StageCounts& counts) const override {
    return dev_result_of(counts.tally, {Metric::kTags, Metric::kUpos, Metric::kFeats});
  }

  void store_prediction(const Example& example, const StageRun& run, StageCounts& /*counts*/,
                        Arena& arena) override {
    vary_for_later_stages(example, arena);
    jackknifed_.put(example.position,
                    tagger_.choose(example.tokens, false, lexicon_for(example, run),
                                   example.vocabulary, arena));
  }

  void recall_prediction(Example& example, Arena& arena) const override {
    example.as_written = vary_for_later_stages(example, arena);
    const auto choices = jackknifed_.get<Tagger::Choice>(example.position, arena);
    const auto is_sound = [count = pipeline_.spec().analyses.size()](Tagger::Choice choice) {
      const auto fits = [&](uint16_t id) { return id < count || id == Tagger::Choice::kNone; };
      return choice.analysis < count && fits(choice.runner_up) && fits(choice.rival);
    };
    Record::require(
        choices.size() <= example.tokens.size() && std::ranges::all_of(choices, is_sound),
        "predictions");
    for (size_t i = 0; i < choices.size(); ++i) {
      tagger_.assign(choices[i], pipeline_.inventory(), example.tokens[i]);
    }
  }

  SpillFile* predictions() override { return &jackknifed_; }

 private:
  /// A sentence's stored tags go with one case, so that depends on nothing but its position.
  std::span<const Lexeme*> vary_for_later_stages(const Example& example, Arena& arena) const {
    if (!varies_case_) return {};
    return vary_case(example.tokens, Random({example.position}), example.vocabulary, arena);
  }

  Lexicon::View lexicon_for(const Example& example, const StageRun& run) const {
    const Lexicon& lexicon = tagger_.lexicon();
    return lexicon.empty() ? lexicon.whole() : lexicon.without(run.block_of(example.position));
  }

  /// Calls `compare(gold's components, the rival's)` for the best category, and for the best
  /// analysis in the right category, each chosen with `cost` against the right one.
  template <class Compare>
  void compare_with_rivals(uint16_t gold, const TagSet::Scores& scores, Weight cost,
                           Compare compare) const {
    const TagSet& tags = tagger_.tag_set();
    const TagSet::Member& wanted = tags.member(gold);
    const TagSet::Category& category = tags.category(wanted.category);
    scores.categories[wanted.category] -= cost;
    const int32_t rival = std::max(tags.categories().best(scores.categories), 0);
    scores.categories[wanted.category] += cost;
    const size_t member_index = best_index(category.members.size(), [&](size_t at) {
      return category.member_score(at, scores.components) -
             (category.members[at] == gold ? cost : 0);
    });
    compare(category.components, tags.category(rival).components);
    compare(wanted.components, tags.member(category.members[member_index]).components);
  }

  /// Calls `compare` for a word with unknown columns. The right answer is the best that agrees with
  /// the `known` ones, and only their components learn.
  template <class Compare>
  void compare_known_columns(const Token& token, ColumnSet known, const TagSet::Scores& scores,
                             Weight cost, Arena& arena, Compare compare) const {
    const TagSet& tags = tagger_.tag_set();
    const auto agrees = [&](uint16_t id, ColumnSet columns) {
      return tags.member(id).tags.agrees_with(*token.tags, columns);
    };
    // Returns the right choice, if there is any.
    const auto contest = [&](size_t count, auto is_right, auto score_of, auto components_of) {
      std::array<std::optional<size_t>, 2> best;  // Of the wrong ones, and of the right ones.
      for (size_t i = 0; i < count; ++i) {
        std::optional<size_t>& same = best[is_right(i) ? 1 : 0];
        if (!same || score_of(i) > score_of(*same)) same = i;
      }
      const auto [rival, wanted] = best;
      if (rival && wanted && score_of(*rival) + cost >= score_of(*wanted)) {
        compare(tags.in_columns(components_of(*wanted), known, arena),
                tags.in_columns(components_of(*rival), known, arena));
      }
      return wanted;
    };
    const std::optional<size_t> chosen = contest(
        tags.category_count(),
        [&](size_t id) { return agrees(tags.category(id).members[0], known & tags.in_category()); },
        [&](size_t id) { return int64_t{scores.categories[id]}; },
        [&](size_t id) { return std::span(tags.category(id).components); });
    if (!chosen) return;
    const TagSet::Category& category = tags.category(*chosen);
    contest(
        category.members.size(), [&](size_t at) { return agrees(category.members[at], known); },
        [&](size_t at) { return category.member_score(at, scores.components); },
        [&](size_t at) { return std::span(tags.member(category.members[at]).components); });
  }

  const Pipeline& pipeline_;
  const Tagger& tagger_;
  ColumnSet columns_;
  KnownColumns known_;
  bool varies_case_;
  SpillFile jackknifed_;
};

void configure_tagger(const Tuning& tuning, ModelSpec& model) {
  if (model.templates[Section::kTagger].empty()) return;
  std::vector<std::string> components;
  if (model.has(Tagger::kName)) components = Tagger::components_of(model);
  TagSet::extend_components(model, components);
  if (components.size() > TagSet::kMostComponents) {
    fail(
        "{}: the tags are made of {} different parts (UPOS, XPOS or its letters, and each "
        "Feature=Value), and a tagger's limit is {}; does a tag column hold words?",
        tuning.work.options.train.front(), components.size(), TagSet::kMostComponents);
  }
  constexpr Weight kClose = kOne;
  const bool feeds_a_parser =
      !model.templates[Section::kArc].empty() && tuning.has_second_choices();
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

void count_tags(const Tuning& tuning, const CountingPass& pass, ModelSpec& model) {
  discount_partial_tags(pass.without_also(), model);
  if (!reads_lexicon(model)) return;
  const KnownColumns known(model);
  const ColumnSet needed = model.schema.sources_of(Attribute::kTag).value_or(ColumnSet());
  const Column coarse = model.schema.columns[kUposColumn] ? kUposColumn : kXposColumn;
  const auto note_tags = [&](const Example& sentence, Arena&, const auto& note) {
    const bool has_feats = known.has_feats(sentence);
    for (const Token& token : sentence.tokens) {
      if (!token.tags->filled[coarse]) continue;
      if ((needed & ~known.of(token, has_feats)).none()) {
        note((*token.lexeme)[Attribute::kForm],
             static_cast<uint16_t>((*token.tags)[Attribute::kTag]));
      }
      note(stem_key(*token.lexeme), static_cast<uint16_t>(token.coarse_tag()));
    }
  };
  count_lexicon(tuning, pass, note_tags, Values::kAll, model.stages.find(Tagger::kName)->second);
}

}  // namespace

void discount_partial_tags(const CountingPass& pass, ModelSpec& model) {
  std::vector<uint64_t> without(model.analyses.size());
  uint64_t words = 0;  // The analyses' own counts have those of --init-model in them.
  if (model.schema.columns[kFeatsColumn]) {
    pass.walk([&](const Example& sentence) {
      const std::span<const Token> tokens = sentence.tokens;
      words += tokens.size();
      if (has_any_feats(tokens)) return;
      for (const Token& token : tokens) ++without[token.tags->id];
    });
    pass.ranks.sum(without);
    pass.ranks.sum({&words, 1});
  }
  const bool is_partial = feats_are_partial(model.analyses, without, words);
  Record& settings = model.stages.find(Tagger::kName)->second;
  if (is_partial || settings.find(kPartialFeats) != nullptr)
    settings.set(kPartialFeats, is_partial);

  const std::vector<bool> lacking = lacking_a_tag(model.analyses, model.schema.columns);
  for (size_t id = 0; id < model.analyses.size(); ++id) {
    Analysis& analysis = model.analyses[id];
    analysis.count -= lacking[id] ? analysis.count : is_partial ? without[id] : 0;
    analysis.with_lemma = std::min(analysis.with_lemma, analysis.count);
  }
}

KnownColumns::KnownColumns(const ModelSpec& model)
    : columns_(ColumnSet(model.schema.columns).reset(kLemmaColumn)) {
  const bool* partial = std::get_if<bool>(model.settings_of(Tagger::kName).find(kPartialFeats));
  feats_are_partial_ = partial != nullptr && *partial;
}

bool KnownColumns::has_feats(const Example& sentence) const {
  const bool may_lack = sentence.is_from_also ? columns_[kFeatsColumn] : feats_are_partial_;
  return !may_lack || has_any_feats(sentence.tokens);
}

ColumnSet KnownColumns::of(const Token& token, bool sentence_has_feats) const {
  return columns_ & ColumnSet(token.tags->filled).set(kFeatsColumn, sentence_has_feats);
}

StageRecipe tagger_recipe() {
  return {.configure = configure_tagger,
          .make_trainer = make_trainer<TaggerTrainer>,
          .count = count_tags,
          .counting_bytes =
              [](const Tuning& tuning, uint64_t max_weights) {
                return lexicon_bytes(tuning, Tagger::kName, max_weights);
              },
          .needs_from_also = ColumnSet().set(kUposColumn).set(kXposColumn)};
}

}  // namespace arcmix
