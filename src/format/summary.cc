#include "format/summary.h"

#include "base/error.h"
#include "base/hash.h"
#include "doc/tree.h"

namespace arcmix {
namespace {

/// Punctuation stuck to a word, or a whole phrase as one word. A full stop may be an abbreviation.
bool looks_untokenised(std::string_view form) {
  constexpr std::string_view kClosing = ",;:!?)\"";
  const bool stuck = form.size() > 2 && kClosing.find(form.back()) != std::string_view::npos &&
                     kClosing.find(form[form.size() - 2]) == std::string_view::npos;
  return stuck || form.size() > 60;
}

void check_name(size_t bytes, const SummaryBuilder::Place& place) {
  if (bytes <= kMaxNameBytes) return;
  fail("{}: the tags or the label take more than the limit of {} bytes", place(), kMaxNameBytes);
}

}  // namespace

uint64_t CorpusSummary::sentences_up_to(uint32_t length) const {
  uint64_t total = 0;
  for (uint32_t i = 1; i <= length; ++i) total += sentences_by_length[i];
  return total;
}

uint64_t CorpusSummary::words_up_to(uint32_t length) const {
  uint64_t total = 0;
  for (uint32_t i = 1; i <= length; ++i) total += i * sentences_by_length[i];
  return total;
}

uint32_t CorpusSummary::longest_up_to(uint32_t length) const {
  while (length > 0 && sentences_by_length[length] == 0) --length;
  return length;
}

std::span<const WordIds> SummaryBuilder::add(const TextSentence& sentence, Arena& arena) {
  const std::vector<Row>& tokens = sentence.tokens;
  if (summary_.sentences == 0) summary_.format = sentence.format;
  add_length(tokens.size());
  const size_t heads = count_heads(tokens);
  summary_.sentences_with_trees += heads == tokens.size() ? 1 : 0;
  summary_.missing_heads += tokens.size() - heads;
  // An arc is seen to cross only if the other one is given too.
  if (heads > 0)
    summary_.crossing_arcs +=
        count_crossing_arcs(heads_of(tokens, arena), arena) * tokens.size() / heads;
  BoundedList<WordIds> ids(arena, tokens.size());
  const Place place = [&] { return sentence.place(tokens[ids.size()].line); };
  for (const Row& token : tokens) {
    summary_.untokenised_words += looks_untokenised(token.form) ? 1 : 0;
    const WordIds own{analysis_id(token.upos, token.xpos, token.feats, place),
                      label_id(token.label, place)};
    Analysis& analysis = summary_.analyses[own.analysis];
    ++analysis.count;
    analysis.with_lemma += !token.lemma.empty() || token.form == "_" ? 1 : 0;
    Label& label = summary_.labels[own.label];
    ++(is_given_as_root(token) ? label.on_root : label.on_others);
    ids.push_back(own);
  }
  return ids.items();
}

void SummaryBuilder::add_length(uint64_t words) {
  ++summary_.sentences;
  summary_.words += words;
  summary_.longest = std::max(summary_.longest, words);
  if (words <= kLongestParse) ++summary_.sentences_by_length[words];
}

uint16_t SummaryBuilder::analysis_id(std::string_view upos, std::string_view xpos,
                                     std::string_view feats, const Place& place) {
  std::vector<Analysis>& analyses = summary_.analyses;
  const uint64_t hash = Inventory::hash_of(upos, xpos, feats);
  const auto [entry, is_new] = analysis_ids_.try_emplace(hash, analyses.size());
  if (!is_new) return entry->second;
  check_name(upos.size() + xpos.size() + feats.size(), place);
  if (analyses.size() == kMaxAnalyses) {
    fail("{}: more than the limit of {} different tags and features; does a tag column hold words?",
         place(), kMaxAnalyses);
  }
  analyses.push_back({std::string(upos), std::string(xpos), std::string(feats)});
  summary_.fingerprint = hash_number(hash, summary_.fingerprint);
  return entry->second;
}

uint16_t SummaryBuilder::label_id(std::string_view name, const Place& place) {
  std::vector<Label>& labels = summary_.labels;
  const uint64_t hash = hash64(name);
  const auto [entry, is_new] = label_ids_.try_emplace(hash, labels.size());
  if (!is_new) return entry->second;
  check_name(name.size(), place);
  if (labels.size() == kMaxLabels) {
    fail("{}: more than the limit of {} different labels; does DEPREL hold words or numbers?",
         place(), kMaxLabels);
  }
  labels.push_back({std::string(name)});
  summary_.fingerprint = hash_number(hash, summary_.fingerprint);
  return entry->second;
}

}  // namespace arcmix
