#include "api/probabilities.h"

#include "base/error.h"
#include "io/tables/split_words.h"
#include "io/tables/writer.h"

namespace arcmix {
namespace {

std::optional<double> probability_of(Probability thousandths) {
  if (thousandths == kNoProbability) return std::nullopt;
  return static_cast<double>(thousandths) / kCertain;
}

Probability thousandths_of(std::optional<double> probability) {
  if (!probability) return kNoProbability;
  const std::optional<Probability> thousandths = to_thousandths(*probability);
  if (!thousandths) fail("a probability must be from 0 to 1, not {}", *probability);
  return *thousandths;
}

void set_word_probabilities(WordProbabilities probabilities, Word& word) {
  word.head_probability = probability_of(probabilities.head);
  word.label_probability = probability_of(probabilities.label);
}

}  // namespace

void set_probabilities(Confidence confidence, Sentence& sentence) {
  sentence.confidence = probability_of(confidence.sentence);
  for (size_t i = 0; i < sentence.words.size(); ++i) {
    set_word_probabilities(confidence.words.empty() ? WordProbabilities() : confidence.words[i],
                           sentence.words[i]);
  }
}

std::vector<WordProbabilities> probabilities_of(const Sentence& sentence) {
  std::vector<WordProbabilities> probabilities;
  probabilities.reserve(sentence.words.size());
  for (const Word& word : sentence.words) {
    probabilities.push_back(
        {thousandths_of(word.head_probability), thousandths_of(word.label_probability)});
  }
  return probabilities;
}

void read_probabilities(const TextSentence& text, Sentence& sentence) {
  if (confidence_column(*text.layout) == ColumnPlan::kNone) return;
  sentence.confidence = probability_of(read_sentence_probability(text));
  if (text.all_text().find("Prob=") == std::string_view::npos) return;  // Saves splitting lines.
  for (size_t i = 0; i < text.tokens.size(); ++i) {
    set_word_probabilities(read_word_probabilities(text, text.tokens[i]), sentence.words[i]);
  }
}

void write_probabilities(const Sentence& sentence, const Layout& layout, size_t start,
                         std::string& out) {
  const std::vector<WordProbabilities> probabilities = probabilities_of(sentence);
  const Confidence confidence{probabilities, thousandths_of(sentence.confidence)};
  const bool has_none =
      std::ranges::count(probabilities, WordProbabilities()) == std::ssize(probabilities);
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
  if (text.tokens.size() != probabilities.size())
    return;  // Such as a form that reads as a comment.
  const auto written = [&](const Row& token) { return read_word_probabilities(text, token); };
  if (read_sentence_probability(text) == confidence.sentence &&
      std::ranges::equal(text.tokens, probabilities, {}, written)) {
    return;
  }
  out.resize(start);
  write_back(text, {.confidence = confidence}, out);
}

}  // namespace arcmix
