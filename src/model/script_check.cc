#include "model/script_check.h"

#include "base/unicode.h"
#include "stages/tagger/tagger.h"

namespace arcmix {
namespace {

constexpr uint64_t kPassagesJudged = 200;

bool are_foreign(uint64_t unknown, uint64_t letters) { return 5 * unknown > 4 * letters; }

}  // namespace

KnownLetters::KnownLetters(const Pipeline& model)
    : model_(model), answers_(Alphabet::kEndOfCounted) {
  TemplateSet templates = spec().templates;
  templates.erase_if(Section::kTagger, [](const Template& feature) {
    const auto is = [&](Attribute end) {
      return feature == Template{{{Role::kDependent, 0, end}}, {}};
    };
    return !is(Attribute::kPrefix1) && !is(Attribute::kSuffix1);
  });
  if (spec().tags() && !templates[Section::kTagger].empty())
    keys_.emplace(templates, Section::kTagger);
}

bool KnownLetters::has(int32_t letter) const {
  if (!keys_ || letter >= Alphabet::kEndOfCounted) return true;
  if (answers_[letter] == kNotAsked) answers_[letter] = ask_tagger(letter) ? kKnown : kUnknown;
  return answers_[letter] == kKnown;
}

bool KnownLetters::ask_tagger(int32_t letter) const {
  const std::string typed = to_utf8({&letter, 1});
  std::string normal;
  spec().alphabet->normalise(typed, normal);
  const Lexeme lexeme(typed, normal, *spec().alphabet);
  const Token token{&lexeme, nullptr, nullptr};
  Arena arena(size_t{1} << 14);
  const Words words({&token, 1}, TagSchema(), arena);
  const Tagger& tagger = model_.stage<Tagger>();
  const FrozenRows::Rows rows =
      tagger.weights().find_rows(keys_->of(words, {words, 1}, arena), tagger.row_size(), arena);
  return !rows.dense.empty() || !rows.sparse.empty();
}

void ScriptCheck::add(std::string_view passage) {
  if (passages_ == kPassagesJudged) return;
  constexpr size_t kEnoughBytes = size_t{1} << 16;
  const CharacterTable& characters = known_.spec().alphabet->characters();
  uint64_t letters = 0;
  uint64_t unknown = 0;
  thread_local std::vector<int32_t> buffer;
  for (const int32_t character : to_characters(first_bytes(passage, kEnoughBytes), buffer)) {
    if (!characters[character].is_alphanumeric() || characters[character].shape == '0') continue;
    ++letters;
    unknown += known_.has(character) ? 0 : 1;
  }
  if (letters == 0) return;
  letters_ += letters;
  unknown_letters_ += unknown;
  foreign_passages_ += are_foreign(unknown, letters) ? 1 : 0;
  if (++passages_ == kPassagesJudged) finish();
}

void ScriptCheck::add(std::span<const Row> words, bool retag) {
  if (passages_ == kPassagesJudged) return;
  std::string passage;
  for (const Row& word : words) {
    if (retag || (word.upos.empty() && word.xpos.empty())) passage += word.form;
  }
  add(passage);
}

void ScriptCheck::finish() const {
  constexpr uint64_t kFewestLetters = 100;
  if (letters_ < kFewestLetters || 2 * foreign_passages_ <= passages_) return;
  if (!are_foreign(unknown_letters_, letters_)) return;
  fail(
      "{}: this is in a script that the model never saw, as {}% of its letters are new to it; use "
      "a model for its language",
      name_, 100 * unknown_letters_ / letters_);
}

}  // namespace arcmix
