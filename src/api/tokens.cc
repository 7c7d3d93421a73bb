#include "api/tokens.h"

#include "base/error.h"
#include "base/unicode.h"
#include "doc/tree.h"
#include "io/files/columns.h"
#include "io/tables/spacing.h"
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

Word to_word(const Row& token) {
  return {std::string(token.form), std::string(token.lemma), std::string(token.upos),
          std::string(token.xpos), std::string(token.feats), token.head,
          std::string(token.label)};
}

void set_offsets(const TextSentence& text, Sentence& sentence) {
  thread_local Surface surface;
  surface.read(text);
  std::span<Word> rest = sentence.words;
  for (const SurfaceToken& token : surface.tokens) {
    if (const std::optional<CharacterRange> range = token_range(token.misc)) {
      for (Word& word : rest.first(token.words)) {
        word.start = range->start;
        word.end = range->end;
      }
    }
    rest = rest.subspan(token.words);
  }
}

}  // namespace

void set_probabilities(Confidence confidence, Sentence& sentence) {
  sentence.confidence = probability_of(confidence.sentence);
  for (size_t i = 0; i < sentence.words.size(); ++i) {
    const auto [head, label] = confidence.words.empty() ? WordProbabilities() : confidence.words[i];
    sentence.words[i].head_probability = probability_of(head);
    sentence.words[i].label_probability = probability_of(label);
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
  set_probabilities({read_word_probabilities(text), read_sentence_probability(text)}, sentence);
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
  if (text.tokens.size() != probabilities.size()) return;  // A form may read as a comment.
  const auto written = [&](const Row& token) { return read_word_probabilities(text, token); };
  if (read_sentence_probability(text) == confidence.sentence &&
      std::ranges::equal(text.tokens, probabilities, {}, written)) {
    return;
  }
  out.resize(start);
  write_back(text, {.confidence = confidence}, out);
}

std::vector<Row> to_tokens(const Sentence& sentence) {
  if (sentence.words.size() > kMaxSentenceLines) {
    fail("the sentence is longer than the limit of {} words", kMaxSentenceLines);
  }
  std::vector<Row> tokens;
  tokens.reserve(sentence.words.size());
  for (const Word& word : sentence.words) {
    const size_t number = tokens.size() + 1;
    const auto field = [&](std::string_view text) {
      if (!is_utf8(text)) fail("word {}: invalid UTF-8 text", number);
      if (text.find_first_of(std::string_view("\t\r\n\0", 4)) != std::string_view::npos) {
        fail("word {}: a field holds a tab, a line break or a NUL", number);
      }
      return text == "_" ? std::string_view() : text;
    };
    if (trim(word.form).empty()) fail("word {}: the form is empty", number);
    if (std::max(word.form.size(), word.lemma.size()) > kMaxWordBytes) {
      fail("word {}: the {} is longer than the limit of {} bytes", number,
           word.form.size() > kMaxWordBytes ? "form" : "lemma", kMaxWordBytes);
    }
    field(word.form);
    if (word.head < kNoHead || word.head > std::ssize(sentence.words)) {
      fail("word {}: head {} is out of range", number, word.head);
    }
    tokens.push_back({word.form, field(word.lemma), field(word.upos), field(word.xpos),
                      field(word.feats), field(word.label), word.head});
  }
  return tokens;
}

Sentence to_sentence(const TextSentence& text) {
  Sentence sentence;
  sentence.words.reserve(text.tokens.size());
  for (const Row& token : text.tokens) sentence.words.push_back(to_word(token));
  read_probabilities(text, sentence);
  write_back(text, {}, sentence.source);
  if (!text.tokens.empty()) sentence.source.pop_back();  // The blank line after it.
  sentence.source_format = text.format;
  if (!text.layout->has_usual_columns()) sentence.source_columns = text.layout->plan.list();
  if (sentence.source.find("TokenRange=") != std::string::npos) set_offsets(text, sentence);
  return sentence;
}

TextSentence to_lines(std::string_view source, std::shared_ptr<const Layout> layout) {
  TextSentence text;
  text.layout = std::move(layout);
  if (source.ends_with('\n')) source.remove_suffix(1);
  for_each_piece(source, '\n', [&](std::string_view line) { text.add_line(line); });
  return text;
}

void forget_old_tree(Sentence& sentence) {
  Layout layout{sentence.source_format};
  if (!sentence.source_columns.empty()) layout.plan = {"", sentence.source_columns};
  if (layout.plan.head == ColumnPlan::kNone || layout.plan.label == ColumnPlan::kNone) return;
  TextSentence text = to_lines(sentence.source, std::make_shared<Layout>(layout));
  std::vector<std::string> faults;
  split_words(text, Heads::kIgnored, faults);
  if (!faults.empty() || count_heads(text.tokens) == 0) return;
  sentence.source.clear();
  write_back(text, {.tree = true}, sentence.source);
  sentence.source.pop_back();  // The blank line after it.
}

}  // namespace arcmix
