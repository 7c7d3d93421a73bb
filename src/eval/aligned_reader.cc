#include "eval/aligned_reader.h"

#include "base/error.h"
#include "base/unicode.h"

namespace arcmix {
namespace {

std::string describe_word(const TextSentence& sentence, size_t index) {
  if (index == sentence.tokens.size()) {
    return fmt::format("the end of the sentence after {}",
                       sentence.place(sentence.tokens.back().line));
  }
  const Token& token = sentence.tokens[index];
  return fmt::format("{} at {}", quote(token.form, 100), sentence.place(token.line));
}

}  // namespace

AlignedReader::AlignedReader(const Paths& gold, const std::vector<Paths>& systems,
                             const GivenFormat& given, const Warn& warn)
    : sentences_(systems.size() + 1), has_trees_(systems.size() + 1) {
  ptrdiff_t from_standard_input = 0;
  const auto add = [&](const Paths& paths, Heads heads) {
    from_standard_input += std::ranges::count(paths, "-");
    names_.push_back(paths.back() == "-" ? "<stdin>" : paths.back());
    has_several_paths_.push_back(paths.size() > 1);
    readers_.emplace_back(paths, ReadOptions{.given = given, .heads = heads, .warn = warn});
  };
  add(gold, Heads::kTreeIfAny);
  for (const Paths& system : systems) add(system, Heads::kInRange);
  if (from_standard_input > 1) fail<UsageError>("only one input can be standard input");
}

bool AlignedReader::next() {
  const bool more = readers_[0].next_with_words(sentences_[0]);
  if (!more && count_ == 0) fail("{}: the gold data has no sentences", names_[0]);
  for (size_t i = 1; i < readers_.size(); ++i) {
    if (readers_[i].next_with_words(sentences_[i]) != more) fail_unequal(i, more);
    if (more) check_words(sentences_[i]);
  }
  if (!more) return false;
  for (size_t i = 0; i < readers_.size(); ++i) check_trees(i);
  ++count_;
  return true;
}

void AlignedReader::fail_unequal(size_t index, bool gold_has_more) const {
  const bool may_be_two = !gold_has_more && has_several_paths_[index];
  fail("{}: gold and system do not line up: {} ends after {} sentences, and this is one more{}",
       sentences_[gold_has_more ? 0 : index].place(), names_[gold_has_more ? index : 0], count_,
       may_be_two ? "; the paths after one option are the parts of one system, so give --system "
                    "one system and --compare one other"
                  : "");
}

void AlignedReader::check_words(const TextSentence& output) const {
  const auto [wanted, given] =
      std::ranges::mismatch(gold().tokens, output.tokens, same_text, &Token::form, &Token::form);
  if (wanted == gold().tokens.end() && given == output.tokens.end()) return;
  const size_t index = given - output.tokens.begin();
  fail("{}: gold and system do not line up in sentence {}, word {}: gold has {}, system has {}",
       output.place(output.tokens[std::min(index, output.tokens.size() - 1)].line), count_ + 1,
       index + 1, describe_word(gold(), index), describe_word(output, index));
}

/// Data without trees is fine for scoring tags, but not in part, and not as gold for a parser.
void AlignedReader::check_trees(size_t index) {
  const auto has_tree = [](const TextSentence& text) { return text.tokens[0].head != kNoHead; };
  const TextSentence& sentence = sentences_[index];
  const std::string place = sentence.place(sentence.tokens[0].line);
  if (count_ == 0) has_trees_[index] = has_tree(sentence);
  if (has_trees_[index] != has_tree(sentence)) {
    fail("{}: HEAD is {} here, unlike in the sentences before", place,
         has_tree(sentence) ? "given" : "missing or _");
  }
  if (index == 0 && !has_tree(sentence) && has_tree(system())) {
    fail("{}: HEAD is missing or _ in the gold data; are --gold and --system swapped?", place);
  }
}

}  // namespace arcmix
