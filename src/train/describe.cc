#include "train/describe.h"

#include <map>
#include <set>

#include "model/column_usage.h"
#include "model/tag_set.h"
#include "train/curriculum.h"

namespace arcmix {
namespace {

/// More XPOS tags than this are a positional tag set, too sparse to build features on.
constexpr size_t kMostPlainTags = 100;

/// With fewer crossing arcs than one in this many, re-attaching words does more harm than good.
constexpr uint64_t kArcsPerCrossing = 100;

std::string name_of(const Analysis& analysis) {
  return analysis.upos + '\t' + analysis.xpos + '\t' + analysis.feats;
}
std::string name_of(const Label& label) { return label.name; }

void add_counts(Analysis& sum, const Analysis& more) {
  sum.count += more.count;
  sum.with_lemma += more.with_lemma;
}
void add_counts(Label& sum, const Label& more) {
  sum.on_root += more.on_root;
  sum.on_others += more.on_others;
}

template <class Item>
std::map<std::string, size_t> index_by_name(const std::vector<Item>& items) {
  std::map<std::string, size_t> index;
  for (size_t i = 0; i < items.size(); ++i) index.emplace(name_of(items[i]), i);
  return index;
}

template <class Item>
void merge(std::vector<Item>& known, const std::vector<Item>& added, size_t limit,
           std::string_view what) {
  const auto index = index_by_name(known);
  for (const Item& item : added) {
    const auto found = index.find(name_of(item));
    if (found == index.end()) {
      known.push_back(item);
    } else {
      add_counts(known[found->second], item);
    }
  }
  if (known.size() > limit) {
    fail("the data and --init-model together have more than the limit of {} {}", limit, what);
  }
}

template <class Item>
std::vector<uint16_t> indices_in(const std::vector<Item>& known, const std::vector<Item>& items) {
  const auto index = index_by_name(known);
  std::vector<uint16_t> indices;
  for (const Item& item : items) {
    const auto found = index.find(name_of(item));
    if (found == index.end()) fail("the checkpoint does not fit the training data");
    indices.push_back(static_cast<uint16_t>(found->second));
  }
  return indices;
}

Scheme scheme_of(const CorpusSummary& corpus) {
  std::set<std::string_view> fine_tags;
  for (const Analysis& analysis : corpus.analyses) fine_tags.insert(analysis.xpos);
  Scheme scheme{ColumnUsage(corpus.analyses).usable()};
  scheme.xpos_is_tag = scheme.columns[kXposColumn] &&
                       (fine_tags.size() <= kMostPlainTags || !scheme.columns[kUposColumn]);
  return scheme;
}

TemplateSet choose_templates(const TrainOptions& options, const CorpusSummary& corpus,
                             const Scheme& scheme, const std::optional<TemplateSet>& own) {
  TemplateSet templates = own.value_or(TemplateSet());
  templates.complete_from(default_templates(options.preset, corpus.words));
  if (templates[Section::kArc].empty()) {
    fail("{}: a file with any of the parser's sections needs an [arc] section", options.features);
  }
  templates.restrict_to(scheme);
  const bool labelled =
      std::ranges::any_of(corpus.labels, [](const Label& label) { return !label.name.empty(); });
  if (!labelled) templates.clear(Section::kLabel);
  if (!options.tagger) templates.clear(Section::kTagger);
  for (size_t i = index_of(Section::kLabel); options.tagger_only && i < kSectionNames.size(); ++i) {
    templates.clear(static_cast<Section>(i));
  }

  const auto require = [&](Section section, bool needed) {
    if (!needed || !templates[section].empty()) return;
    fail("{}: no template in [{}] can be used with the columns that the training data has",
         options.features, kSectionNames[index_of(section)]);
  };
  require(Section::kTagger, options.tagger);
  require(Section::kLabel, labelled && !options.tagger_only);
  require(Section::kPruner, !options.tagger_only);
  require(Section::kArc, !options.tagger_only);
  if (own && !own->shares_a_section_with(templates)) {
    fail(
        "{}: none of its sections is used: [tagger] needs --tagger, [label] needs labels, and "
        "--tagger-only uses no other",
        options.features);
  }
  return templates;
}

void check_fit(const Description& earlier, const TrainOptions& options, const Scheme& offered) {
  ColumnSet needed = earlier.templates.columns_used(earlier.scheme);
  if (earlier.has(Stage::kTagger)) needed = earlier.scheme.columns;
  for (size_t column = 0; column < needed.size(); ++column) {
    if (!needed[column] || offered.columns[column]) continue;
    fail("{}: this model relies on {}, which the training data lacks", options.init_model,
         kColumnNames[column]);
  }
}

}  // namespace

void inherit_options(const Description& earlier, TrainOptions& options) {
  const bool has_tagger = earlier.has(Stage::kTagger);
  const bool tagger_only = !earlier.has(Stage::kParser);
  if (options.tagger && (!has_tagger || options.tagger_only != tagger_only)) {
    fail<UsageError>("{}: --init-model keeps the stages of that model; leave out --tagger{}",
                     options.init_model, options.tagger_only ? "-only" : "");
  }
  options.tagger = has_tagger;
  options.tagger_only = tagger_only;

  for (const auto& [name, value] : earlier.training) {
    const std::optional<Preset> preset = find_name<Preset>(kPresetNames, value);
    if (name != "preset" || !preset) continue;
    if (options.preset_is_given && options.preset != *preset) {
      fail<UsageError>("{}: --init-model keeps the preset of that model, {}; leave out --preset",
                       options.init_model, value);
    }
    options.preset = *preset;
  }
}

Description describe_model(const TrainOptions& options, const CorpusSummary& corpus,
                           const std::optional<TemplateSet>& own_templates,
                           const Description* earlier) {
  Description model;
  if (earlier != nullptr) {
    check_fit(*earlier, options, scheme_of(corpus));
    model = *earlier;
    model.scores.clear();
  } else {
    model.scheme = scheme_of(corpus);
    if (options.tagger && !model.scheme.has_tags()) {
      fail("{}: the training data has no tags for a tagger to learn", options.train.front());
    }
    // A parser that follows a tagger must not learn from what will be missing when it runs.
    if (options.tagger) model.scheme.columns.reset(kLemmaColumn);
    model.templates = choose_templates(options, corpus, model.scheme, own_templates);
  }
  merge(model.analyses, corpus.analyses, kMaxAnalyses, "different tags");
  merge(model.labels, corpus.labels, kMaxLabels, "labels");
  if (model.has(Stage::kTagger)) TagSet::extend_components(model);

  model.crossing = !options.projective &&
                   (model.crossing || corpus.crossing_arcs * kArcsPerCrossing >= corpus.words);
  model.piece_length = std::max(options.max_length, kDefaultMaxLength);
  if (earlier == nullptr) model.beam = choose_beam(options.preset);
  return model;
}

IdMap::IdMap(const CorpusSummary& corpus, const Description& model)
    : analyses(indices_in(model.analyses, corpus.analyses)),
      labels(indices_in(model.labels, corpus.labels)) {}

}  // namespace arcmix
