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

void check_name(const TextSentence& sentence, const Row& token, size_t bytes) {
  if (bytes <= kMaxNameBytes) return;
  fail("{}: the tags or the label take more than the limit of {} bytes", sentence.place(token.line),
       kMaxNameBytes);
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
  if (summary_.sentences++ == 0) summary_.format = sentence.format;
  summary_.words += tokens.size();
  summary_.longest = std::max<uint64_t>(summary_.longest, tokens.size());
  if (tokens.size() <= kLongestParse) ++summary_.sentences_by_length[tokens.size()];
  const size_t heads = count_heads(tokens);
  summary_.sentences_with_trees += heads == tokens.size() ? 1 : 0;
  summary_.missing_heads += tokens.size() - heads;
  // An arc is seen to cross only if the other one is given too.
  if (heads > 0)
    summary_.crossing_arcs +=
        count_crossing_arcs(heads_of(tokens, arena), arena) * tokens.size() / heads;
  BoundedList<WordIds> ids(arena, tokens.size());
  for (const Row& token : tokens) {
    summary_.untokenised_words += looks_untokenised(token.form) ? 1 : 0;
    ids.push_back({add_analysis(sentence, token), add_label(sentence, token)});
  }
  return ids.items();
}

uint16_t SummaryBuilder::add_analysis(const TextSentence& sentence, const Row& token) {
  std::vector<Analysis>& analyses = summary_.analyses;
  const uint64_t hash = Inventory::hash_of(token.upos, token.xpos, token.feats);
  const auto [entry, is_new] = analysis_ids_.try_emplace(hash, analyses.size());
  if (is_new) {
    check_name(sentence, token, token.upos.size() + token.xpos.size() + token.feats.size());
    if (analyses.size() == kMaxAnalyses) {
      fail(
          "{}: more than the limit of {} different tags and features; does a tag column hold "
          "words?",
          sentence.place(token.line), kMaxAnalyses);
    }
    analyses.push_back(
        {std::string(token.upos), std::string(token.xpos), std::string(token.feats)});
    summary_.fingerprint = hash_number(hash, summary_.fingerprint);
  }
  Analysis& analysis = analyses[entry->second];
  ++analysis.count;
  analysis.with_lemma += !token.lemma.empty() || token.form == "_" ? 1 : 0;
  return entry->second;
}

uint16_t SummaryBuilder::add_label(const TextSentence& sentence, const Row& token) {
  std::vector<Label>& labels = summary_.labels;
  const uint64_t hash = hash64(token.label);
  const auto [entry, is_new] = label_ids_.try_emplace(hash, labels.size());
  if (is_new) {
    check_name(sentence, token, token.label.size());
    if (labels.size() == kMaxLabels) {
      fail("{}: more than the limit of {} different labels; does DEPREL hold words or numbers?",
           sentence.place(token.line), kMaxLabels);
    }
    labels.push_back({std::string(token.label)});
    summary_.fingerprint = hash_number(hash, summary_.fingerprint);
  }
  Label& label = labels[entry->second];
  ++(is_given_as_root(token) ? label.on_root : label.on_others);
  return entry->second;
}

}  // namespace arcmix
