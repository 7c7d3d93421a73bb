#include "report/exhibit.h"

#include "io/tables/comments.h"

namespace arcmix {

Exhibit::Exhibit(const TextSentence& named, std::span<const TextSentence* const> sources,
                 std::span<const Row> parsed, std::span<const Row> right, Convention scored_by,
                 std::string_view split)
    : sentence(named), system(parsed), gold(right), convention(scored_by), own_split(split) {
  uint64_t total = 0;
  uint64_t count = 0;
  for (size_t i = 0; i < system.size(); ++i) {
    if (source == nullptr) source = sources[i];
    probabilities.push_back(sources[i] == nullptr
                                ? WordProbabilities()
                                : read_word_probabilities(*sources[i], system[i]));
    if (probabilities.back().head == kNoProbability) continue;
    total += probabilities.back().head;
    ++count;
  }
  if (std::ranges::count(probabilities, WordProbabilities()) == std::ssize(probabilities))
    probabilities.clear();
  if (source != nullptr && own_split.empty()) confidence = read_sentence_probability(*source);
  if (confidence == kNoProbability && count > 0)
    confidence = static_cast<Probability>(total / count);
}

std::string_view Exhibit::id() const {
  const std::string_view own = find_comment(sentence, "sent_id");
  return own.empty() && source != nullptr ? find_comment(*source, "sent_id") : own;
}

size_t Exhibit::errors() const {
  size_t count = 0;
  for (size_t i = 0; i < gold.size(); ++i) {
    const Verdict verdict = judge(gold[i], system[i], convention);
    count += verdict.scored && !(verdict.head && verdict.label) ? 1 : 0;
  }
  return count;
}

}  // namespace arcmix
