#include "model/column_check.h"

#include <map>

#include "base/hash.h"

namespace arcmix {
namespace {

constexpr size_t kLongRun = 100;

struct Usage {
  void add(const Analysis& analysis) {
    words += analysis.count;
    having[kLemmaColumn] += analysis.with_lemma;
    having[kUposColumn] += analysis.upos.empty() ? 0 : analysis.count;
    having[kXposColumn] += analysis.xpos.empty() ? 0 : analysis.count;
    having[kFeatsColumn] += analysis.feats.empty() ? 0 : analysis.count;
  }

  ColumnSet nearly_always() const {
    ColumnSet columns;
    for (size_t i = 0; i < having.size(); ++i) columns[i] = having[i] >= words - words / 50;
    return columns;
  }

  uint64_t words = 0;
  std::array<uint64_t, kColumnNames.size()> having{};
};

ColumnSet columns_of(const Token& token) {
  return ColumnSet()
      .set(kLemmaColumn, !token.lemma.empty())
      .set(kUposColumn, !token.upos.empty())
      .set(kXposColumn, !token.xpos.empty())
      .set(kFeatsColumn, !token.feats.empty());
}

}  // namespace

ColumnCheck::ColumnCheck(const Description& model, Warn warn)
    : columns_(model.templates.columns_used(model.scheme)), warn_(std::move(warn)) {
  std::map<uint64_t, Usage> by_tag;
  Usage overall;
  for (const Analysis& analysis : model.analyses) {
    by_tag[hash_tags(analysis.upos, analysis.xpos)].add(analysis);
    overall.add(analysis);
  }
  for (const auto& [tag, usage] : by_tag) expected_by_tag_[tag] = usage.nearly_always();
  expected_anywhere_ = overall.nearly_always();
  // However patchy the training data's tags were, input with none at all cannot be parsed.
  expected_anywhere_.set(columns_[kUposColumn] ? kUposColumn : kXposColumn);
}

void ColumnCheck::check(std::span<const Token> tokens, const std::function<std::string()>& place) {
  ColumnSet present;
  std::array<size_t, kColumnNames.size()> expecting{};
  for (const Token& token : tokens) {
    present |= columns_of(token);
    if (token.form == "_") continue;
    const auto known = expected_by_tag_.find(hash_tags(token.upos, token.xpos));
    const bool is_known = known != expected_by_tag_.end();
    const ColumnSet expected = is_known ? known->second : expected_anywhere_;
    for (size_t i = 0; i < expecting.size(); ++i) expecting[i] += expected[i] ? 1 : 0;
    ++progress_.tagged_words;
    progress_.unknown_tags += is_known ? 0 : 1;
  }
  progress_.shown |= present;

  for (const Column column : {kUposColumn, kXposColumn, kLemmaColumn, kFeatsColumn}) {
    size_t& run = progress_.words_lacking[column];
    run = present[column] ? 0 : run + expecting[column];
    const bool stray = progress_.shown[column] && run <= kLongRun && column != kUposColumn;
    if (columns_[column] && run > 0 && !stray && !progress_.reported[column]) {
      report(column, place());
    }
  }
  const bool reads_tags = columns_[kUposColumn] || columns_[kXposColumn];
  if (reads_tags && !progress_.reported_tags && progress_.tagged_words >= 5 &&
      2 * progress_.unknown_tags > progress_.tagged_words) {
    progress_.reported_tags = true;
    warn_(place() + ": most tags here are not in the model's tag set, so parses will be poor");
  }
}

uint64_t ColumnCheck::hash_tags(std::string_view upos, std::string_view xpos) const {
  return hash64(columns_[kUposColumn] ? upos : "", hash64(columns_[kXposColumn] ? xpos : ""));
}

void ColumnCheck::report(Column column, const std::string& place) {
  if (column == kUposColumn || column == kXposColumn) {
    fail(
        "{}: the input has no {} tags, which this model needs, and the model has no tagger; tag "
        "the input, or train a model with `arcmix train --tagger`",
        place, kColumnNames[column]);
  }
  progress_.reported.set(column);
  warn_(fmt::format(
      "{}: the input has no {}, which this model relies on, so parses will be worse; fill the "
      "column, or train a model without it or with --tagger",
      place, kColumnNames[column]));
}

}  // namespace arcmix
