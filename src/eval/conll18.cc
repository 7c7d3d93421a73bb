#include "eval/conll18.h"

namespace arcmix {
namespace {

// The shared task's lists, which later versions of UD do not change.
constexpr std::array<std::string_view, 29> kContentLabels{
    "acl",       "advcl",      "advmod",    "amod",       "appos",  "ccomp", "compound", "conj",
    "csubj",     "dep",        "discourse", "dislocated", "expl",   "fixed", "flat",     "goeswith",
    "iobj",      "list",       "nmod",      "nsubj",      "nummod", "obj",   "obl",      "orphan",
    "parataxis", "reparandum", "root",      "vocative",   "xcomp"};
constexpr std::array<std::string_view, 7> kFunctionLabels{"aux", "case", "cc",  "clf",
                                                          "cop", "det",  "mark"};
constexpr std::array<std::string_view, 21> kUniversalFeatures{
    "Abbr",    "Animacy", "Aspect",   "Case",    "Definite", "Degree",   "Evident",
    "Foreign", "Gender",  "Mood",     "NumType", "Number",   "Person",   "Polarity",
    "Polite",  "Poss",    "PronType", "Reflex",  "Tense",    "VerbForm", "Voice"};

std::string_view main_label(const PlacedWord& word) { return without_subtype(word.token->label); }

bool is_content_word(const PlacedWord& word) {
  return std::ranges::binary_search(kContentLabels, main_label(word));
}

std::vector<std::string_view> universal_features(std::string_view feats) {
  std::vector<std::string_view> kept;
  for_each_piece(feats, '|', [&](std::string_view feature) {
    const std::string_view name = feature.substr(0, feature.find('='));
    if (std::ranges::binary_search(kUniversalFeatures, name)) kept.push_back(feature);
  });
  std::ranges::sort(kept);
  return kept;
}

bool same_features(const Row& a, const Row& b) {
  return a.feats == b.feats || universal_features(a.feats) == universal_features(b.feats);
}

bool same_label_and_morphology(const PlacedWord& a, const PlacedWord& b) {
  return main_label(a) == main_label(b) && a.token->upos == b.token->upos &&
         same_features(*a.token, *b.token);
}

/// For each word, its dependents that are function words, from left to right.
std::vector<std::vector<size_t>> function_words(const Passage& side) {
  std::vector<std::vector<size_t>> dependents(side.words.size());
  for (size_t i = 0; i < side.words.size(); ++i) {
    const PlacedWord& word = side.words[i];
    if (word.head == PlacedWord::kOnRoot) continue;
    if (std::ranges::binary_search(kFunctionLabels, main_label(word)))
      dependents[word.head].push_back(i);
  }
  return dependents;
}

/// The tokens as runs of words, for two sides that have the same words but spell tokens otherwise.
std::vector<TextSpan> tokens_by_word(const Passage& side) {
  std::vector<TextSpan> spans;
  for (size_t i = 0; i < side.words.size(); ++i) {
    if (i == 0 || side.words[i].span != side.words[i - 1].span) spans.push_back({i, i});
    ++spans.back().end;
  }
  return spans;
}

}  // namespace

void Conll18Table::add(const Passage& gold, const Passage& system, const WordAlignment& alignment) {
  if (gold.text == system.text) {
    count_spans(kTokens, gold.token_spans, system.token_spans);
    count_spans(kSentences, gold.sentence_spans, system.sentence_spans);
  } else {
    count_spans(kTokens, tokens_by_word(gold), tokens_by_word(system));
    count_spans(kSentences, gold.sentence_spans, gold.sentence_spans);
  }
  count_words(gold, &Counts::gold);
  for (const PlacedWord& word : gold.words) gold_labels_ += word.token->label.empty() ? 0 : 1;
  count_words(system, &Counts::system);

  const auto gold_functions = function_words(gold);
  const auto system_functions = function_words(system);
  const auto same_function_word = [&](size_t wanted, size_t given) {
    return alignment.gold_word(given) == wanted &&
           same_label_and_morphology(gold.words[wanted], system.words[given]);
  };
  for (size_t i = 0; i < gold.words.size(); ++i) {
    const size_t partner = alignment.system_word(i);
    if (partner == WordAlignment::kUnpaired) continue;
    const PlacedWord& wanted = gold.words[i];
    const PlacedWord& given = system.words[partner];
    const bool upos = wanted.token->upos == given.token->upos;
    const bool xpos = wanted.token->xpos == given.token->xpos;
    const bool feats = same_features(*wanted.token, *given.token);
    const bool lemma = wanted.token->lemma.empty() || wanted.token->lemma == given.token->lemma;
    const bool head = wanted.head == alignment.gold_word(given.head);
    const bool arc = head && main_label(wanted) == main_label(given);
    count_pair(kWords, true);
    count_pair(kUpos, upos);
    count_pair(kXpos, xpos);
    count_pair(kFeats, feats);
    count_pair(kAllTags, upos && xpos && feats);
    count_pair(kLemmas, lemma);
    count_pair(kUas, head);
    count_pair(kLas, arc);
    if (!is_content_word(wanted)) continue;
    count_pair(kClas, arc);
    count_pair(kMlas, arc && upos && feats &&
                          std::ranges::equal(gold_functions[i], system_functions[partner],
                                             same_function_word));
    count_pair(kBlex, arc && lemma);
  }
}

std::optional<Conll18Table::Scores> Conll18Table::scores(size_t row) const {
  if (row >= kUas && !has_trees_) return std::nullopt;
  if (row >= kClas && gold_labels_ > 0 && gold_labels_ < counts_[kWords].gold) return std::nullopt;
  const Counts& counts = counts_[row];
  // Dividing first, as the official scorer does, rounds halves the same way.
  const auto percent = [](uint64_t part, uint64_t whole) {
    return whole == 0 ? 0 : 100 * (static_cast<double>(part) / static_cast<double>(whole));
  };
  Scores scores{percent(counts.right, counts.system), percent(counts.right, counts.gold),
                percent(2 * counts.right, counts.gold + counts.system), std::nullopt};
  if (row > kWords) scores.aligned_accuracy = percent(counts.right, counts.paired);
  return scores;
}

void Conll18Table::count_spans(Measure row, const std::vector<TextSpan>& gold,
                               const std::vector<TextSpan>& system) {
  Counts& counts = counts_[row];
  counts.gold += gold.size();
  counts.system += system.size();
  auto given = system.begin();
  for (const TextSpan& wanted : gold) {
    while (given != system.end() && *given < wanted) ++given;
    if (given == system.end() || *given != wanted) continue;
    ++counts.right;
    ++given;
  }
}

void Conll18Table::count_words(const Passage& side, uint64_t Counts::*total) {
  has_trees_ = has_trees_ && std::ranges::none_of(side.words, [](const PlacedWord& word) {
                 return word.token->head == kNoHead;
               });
  const auto content_words =
      static_cast<size_t>(std::ranges::count_if(side.words, is_content_word));
  for (size_t row = kWords; row < kRows; ++row) {
    counts_[row].*total += row < kClas ? side.words.size() : content_words;
  }
}

void Conll18Table::count_pair(Measure row, bool right) {
  ++counts_[row].paired;
  counts_[row].right += right ? 1 : 0;
}

}  // namespace arcmix
