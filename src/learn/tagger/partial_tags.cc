#include "learn/tagger/partial_tags.h"

#include <set>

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

}  // namespace arcmix
