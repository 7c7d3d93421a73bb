#include "io/tables/confidence.h"

#include <cmath>

#include "base/error.h"

namespace arcmix {
namespace {

Probability parse_probability(std::string_view text) {
  double probability = -1;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, probability).ptr != end) return kNoProbability;
  return to_thousandths(probability).value_or(kNoProbability);
}

template <class Visit>
void for_each_misc_field(const TextSentence& sentence, const Row& token, Visit visit) {
  const size_t misc = confidence_column(*sentence.layout);
  split_columns(sentence.line(token.line), sentence.layout->tab_separated,
                [&](size_t column, std::string_view cell) {
                  if (column == misc) for_each_piece(cell_value(cell), '|', visit);
                });
}

}  // namespace

std::optional<Probability> to_thousandths(double probability) {
  if (!(probability >= 0 && probability <= 1)) return std::nullopt;
  return static_cast<Probability>(std::lround(probability * kCertain));
}

std::string probability_text(Probability thousandths) {
  const auto digit = [&](int place) { return static_cast<char>('0' + thousandths / place % 10); };
  return {digit(1000), '.', digit(100), digit(10), digit(1)};
}

size_t confidence_column(const Layout& layout) {
  const std::vector<std::string>& names = layout.plan.names;
  const auto misc = std::find(names.rbegin(), names.rend(), std::string_view("MISC"));
  if (layout.format == Format::kMalt || misc == names.rend()) return ColumnPlan::kNone;
  return names.rend() - misc - 1;
}

void require_place_for_confidence(const TextSentence& sentence) {
  if (confidence_column(*sentence.layout) != ColumnPlan::kNone) return;
  fail(
      "{}: ⟦--confidence⟧ writes to MISC and to a comment, and this ({}) has no place for that; "
      "first use `arcmix convert --to conllu`, or if it is CoNLL-U, ⟦--format conllu⟧",
      sentence.place(), sentence.layout->plan.title);
}

WordProbabilities read_word_probabilities(const TextSentence& sentence, const Row& token) {
  WordProbabilities probabilities;
  for_each_misc_field(sentence, token, [&](std::string_view field) {
    if (field.starts_with(kHeadField))
      probabilities.head = parse_probability(field.substr(kHeadField.size()));
    if (field.starts_with(kLabelField)) {
      probabilities.label = parse_probability(field.substr(kLabelField.size()));
    }
  });
  return probabilities;
}

std::vector<WordProbabilities> read_word_probabilities(const TextSentence& sentence) {
  std::vector<WordProbabilities> words;
  if (sentence.all_text().find("Prob=") == std::string_view::npos) return words;
  for (const Row& token : sentence.tokens)
    words.push_back(read_word_probabilities(sentence, token));
  return words;
}

void keep_doubts(std::span<const WordProbabilities> earlier, Confidence& confidence, Arena& arena) {
  if (earlier.empty() || confidence.words.empty()) return;
  const std::span<WordProbabilities> words = arena.allocate<WordProbabilities>(earlier.size());
  int64_t lost = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto [head, label] = confidence.words[i];
    words[i] = {head == kCertain ? std::min(head, earlier[i].head) : head,
                label == kCertain ? std::min(label, earlier[i].label) : label};
    lost += std::min(head, label) - std::min(words[i].head, words[i].label);
  }
  const int64_t sure = confidence.sentence - (lost + std::ssize(words) - 1) / std::ssize(words);
  confidence = {words, static_cast<Probability>(std::max<int64_t>(sure, 0))};
}

Probability read_sentence_probability(const TextSentence& sentence) {
  return parse_probability(find_comment(sentence, kConfidenceComment));
}

bool has_probabilities(const TextSentence& sentence) {
  return (sentence.all_text().find("Prob=") != std::string_view::npos ||
          read_sentence_probability(sentence) != kNoProbability) &&
         confidence_column(*sentence.layout) != ColumnPlan::kNone;
}

std::string misc_with(WordProbabilities probabilities, const TextSentence& sentence,
                      const Row& token) {
  std::string cell;
  const auto add = [&](std::string_view field) -> std::string& {
    return cell.append(cell.empty() ? "" : "|").append(field);
  };
  for_each_misc_field(sentence, token, [&](std::string_view field) {
    if (!field.starts_with(kHeadField) && !field.starts_with(kLabelField)) add(field);
  });
  if (probabilities.head != kNoProbability) add(kHeadField) += probability_text(probabilities.head);
  if (probabilities.label != kNoProbability)
    add(kLabelField) += probability_text(probabilities.label);
  return cell.empty() ? "_" : cell;
}

}  // namespace arcmix
