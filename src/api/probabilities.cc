#include "api/probabilities.h"

#include "base/error.h"
#include "corpus/split_words.h"
#include "corpus/writer.h"

namespace arcmix {
namespace {

std::optional<double> probability_of(Chance chance) {
  if (chance == kNoChance) return std::nullopt;
  return static_cast<double>(chance) / kCertain;
}

Chance chance_of(std::optional<double> probability) {
  if (!probability) return kNoChance;
  const std::optional<Chance> chance = to_chance(*probability);
  if (!chance) fail("a probability must be from 0 to 1, not {}", *probability);
  return *chance;
}

void set_word_probabilities(WordChances chances, Word& word) {
  word.head_probability = probability_of(chances.head);
  word.label_probability = probability_of(chances.label);
}

}  // namespace

void set_probabilities(Confidence confidence, Sentence& sentence) {
  sentence.confidence = probability_of(confidence.sentence);
  for (size_t i = 0; i < sentence.words.size(); ++i) {
    set_word_probabilities(confidence.words.empty() ? WordChances() : confidence.words[i],
                           sentence.words[i]);
  }
}

std::vector<WordChances> chances_of(const Sentence& sentence) {
  std::vector<WordChances> chances;
  chances.reserve(sentence.words.size());
  for (const Word& word : sentence.words) {
    chances.push_back({chance_of(word.head_probability), chance_of(word.label_probability)});
  }
  return chances;
}

void read_probabilities(const TextSentence& text, Sentence& sentence) {
  if (confidence_column(*text.layout) == ColumnPlan::kNone) return;
  sentence.confidence = probability_of(read_sentence_chance(text));
  if (text.all_text().find("Prob=") == std::string_view::npos) return;  // Saves splitting lines.
  for (size_t i = 0; i < text.tokens.size(); ++i) {
    set_word_probabilities(read_chances(text, text.tokens[i]), sentence.words[i]);
  }
}

void write_probabilities(const Sentence& sentence, const Layout& layout, size_t start,
                         std::string& out) {
  const std::vector<WordChances> chances = chances_of(sentence);
  const Confidence confidence{chances, chance_of(sentence.confidence)};
  const bool has_none = std::ranges::count(chances, WordChances()) == std::ssize(chances);
  if ((has_none && !sentence.confidence) || layout.format == Format::kTokens ||
      confidence_column(layout) == ColumnPlan::kNone) {
    return;
  }

  TextSentence text;
  text.layout = std::make_shared<Layout>(layout);
  const std::string_view lines = std::string_view(out).substr(start, out.size() - start - 2);
  for_each_piece(lines, '\n', [&](std::string_view line) { text.add_line(line); });
  std::vector<std::string> faults;
  split_words(text, Heads::kIgnored, faults);
  if (text.tokens.size() != chances.size()) return;  // Such as a form that reads as a comment.
  const auto written = [&](const Row& token) { return read_chances(text, token); };
  if (read_sentence_chance(text) == confidence.sentence &&
      std::ranges::equal(text.tokens, chances, {}, written)) {
    return;
  }
  out.resize(start);
  write_back(text, {.confidence = confidence}, out);
}

}  // namespace arcmix
