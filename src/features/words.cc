#include "features/words.h"

#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/random.h"
#include "base/unicode.h"
#include "corpus/columns.h"

namespace arcmix {
namespace {

using enum Attribute;

constexpr size_t kStemCharacters = 5;

WordHashes marker(std::string_view name) {
  WordHashes word;
  word.values.fill(hash32(name, 1));
  word.agreeing = (1U << kAgreeing.size()) - 1;
  return word;
}

/// Shapes and lower case of the ASCII characters, looked up once.
struct AsciiTable {
  AsciiTable() {
    for (int32_t c = 0; c < 128; ++c) entries[c] = {shape_of(c), to_lower(c)};
  }
  std::pair<int32_t, int32_t> operator[](int32_t c) const {
    return c < 128 ? entries[c] : std::pair(shape_of(c), to_lower(c));
  }
  std::array<std::pair<int32_t, int32_t>, 128> entries;
};

/// Lowers the case and turns every digit into 0. Returns the shape: `Aa-0` for `Mig-29`.
uint32_t fold(std::span<int32_t> characters) {
  static const AsciiTable table;
  std::array<int32_t, 8> shape{};
  size_t length = 0;
  for (int32_t& character : characters) {
    const auto [kind, lower] = table[character];
    if (length == 0 || (kind != shape[length - 1] && length < shape.size())) shape[length++] = kind;
    character = kind == '0' ? kind : lower;
  }
  return hash32(std::span(shape).first(length));
}

std::span<int32_t> characters_of(std::string_view text) {
  thread_local std::vector<int32_t> buffer(1024);
  return to_characters(text, buffer);
}

void set_spelling(WordHashes& word, const Token& token, const TagSchema& schema,
                  AttributeSet wanted) {
  const std::span<int32_t> form = characters_of(token.form);
  const auto prefix = [&](size_t length) { return form.first(std::min(length, form.size())); };
  if (wanted[index_of(kCased)]) word[kCased] = hash32(form);
  word[kShape] = fold(form);
  word[kForm] = hash32(form);
  for (size_t at = index_of(kPrefix1), length = 1; at <= index_of(kPrefix4); ++at, ++length) {
    if (wanted[at]) word.values[at] = hash32(prefix(length));
  }
  for (size_t at = index_of(kSuffix1), length = 1; at <= index_of(kSuffix5); ++at, ++length) {
    if (wanted[at]) word.values[at] = hash32(form.last(std::min(length, form.size())));
  }
  if (!schema.columns[kLemmaColumn]) {
    word[kStem] = hash32(prefix(kStemCharacters));
  } else if (token.lemma.empty() || token.lemma == token.form) {
    word[kStem] = word[kLemma] = word[kForm];
  } else {
    const std::span<int32_t> lemma = characters_of(token.lemma);
    fold(lemma);
    word[kStem] = word[kLemma] = hash32(lemma);
  }
}

void set_hints(WordHashes& word, const Hints& hints) {
  word[kRival] = hints.rival;
  if (hints.cluster == 0) return;
  // A key takes its values as they are, so small numbers have to be spread out.
  const auto spread = [](size_t number) { return static_cast<uint32_t>(hash_number(number, 0)); };
  word[kCluster1] = spread(hints.cluster / Hints::kBranches);
  word[kCluster2] = spread(hints.cluster);
  word[kGuessed] = spread(hints.guesses / Hints::kGuessedTags);
  word[kGuess1] = spread(hints.guesses / Hints::kGuessedTags % Hints::kGuessedTags);
  word[kGuess2] = spread(hints.guesses % Hints::kGuessedTags);
}

WordClass class_of_upos(std::string_view upos) {
  if (upos == "VERB" || upos == "AUX" || upos == "V") return WordClass::kVerb;
  if (upos == "CCONJ" || upos == "CONJ" || upos == "CC") return WordClass::kConjunction;
  return upos == "PUNCT" ? WordClass::kPunctuation : WordClass::kOther;
}

std::string_view main_tag(const Token& token, const TagSchema& schema) {
  return schema.columns[kUposColumn] ? token.upos : token.xpos;
}

/// Tag sets other than UD's have no fixed names, but most mark verbs with a V.
WordClass class_of(const Token& token, const TagSchema& schema) {
  const std::string_view tag = main_tag(token, schema);
  if (const WordClass known = class_of_upos(tag); known != WordClass::kOther) return known;
  if (tag.starts_with('V') || tag.starts_with('v') || tag == "MD") return WordClass::kVerb;
  const bool marks = token.form.size() <= 3 && is_punctuation(token.form);
  return marks ? WordClass::kPunctuation : WordClass::kOther;
}

/// What a word tells its neighbours if it marks the edge of a phrase, and otherwise 0: the form of
/// a function word or punctuation mark, or the tag of a main verb.
uint32_t edge_mark(const WordHashes& word, std::string_view tag) {
  if (word.word_class == WordClass::kVerb) return tag == "AUX" || tag == "MD" ? 0 : word[kTag];
  const bool links = tag == "ADP" || tag == "SCONJ" || tag == "PART" || tag == "IN" || tag == "TO";
  return links || word.word_class != WordClass::kOther ? word[kForm] : 0;
}

void set_edges(std::span<WordHashes> words, std::span<const Token> tokens,
               const TagSchema& schema) {
  uint32_t nearest = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    words[i][kOpener] = nearest;
    words[i][kCloser] = edge_mark(words[i], main_tag(tokens[i], schema));
    if (words[i][kCloser] != 0) nearest = words[i][kCloser];
  }
  nearest = 0;
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    const uint32_t own = std::exchange((*word)[kCloser], nearest);
    if (own != 0) nearest = own;
  }
}

}  // namespace

std::span<const int32_t> folded(std::string_view form) {
  const std::span<int32_t> characters = characters_of(form);
  fold(characters);
  return characters;
}

uint32_t cased_hash(std::string_view form) { return hash32(characters_of(form)); }

std::string_view coarse_name(std::string_view upos, std::string_view xpos,
                             const TagSchema& schema) {
  if (schema.columns[kUposColumn]) return upos;
  return schema.columns[kXposColumn] ? xpos.substr(0, 2) : "";
}

uint32_t coarse_tag(const Token& token, const TagSchema& schema) {
  return schema.has_tags() ? hash32(coarse_name(token.upos, token.xpos, schema)) : 0;
}

void WordHashes::set_tags(const Token& token, const TagSchema& schema,
                          std::span<uint32_t> feat_storage) {
  WordHashes& word = *this;
  if (schema.columns[kUposColumn]) word[kUpos] = hash32(token.upos);
  if (schema.columns[kXposColumn]) word[kXpos] = hash32(token.xpos);
  word[kCoarse] = coarse_tag(token, schema);
  word_class = class_of(token, schema);

  uint32_t pronoun_type = 0;
  size_t count = 0;
  for_each_piece(schema.columns[kFeatsColumn] ? token.feats : "", '|', [&](std::string_view feat) {
    const uint32_t hash = hash32(feat);
    word[kFeats] += hash;  // A sum, so that their order does not matter.
    if (count < feat_storage.size()) feat_storage[count++] = hash;
    if (feat.starts_with("Case=")) word[kCase] = hash;
    if (feat.starts_with("Number=")) word[kNumber] = hash;
    if (feat.starts_with("Gender=")) word[kGender] = hash;
    if (feat.starts_with("Person=")) word[kPerson] = hash;
    if (feat.starts_with("VerbForm=")) word[kVerbForm] = hash;
    if (feat.starts_with("PronType=")) pronoun_type = hash;
  });
  feats = feat_storage.first(count);
  for (size_t i = 0; i < kAgreeing.size(); ++i) agreeing |= uint8_t{word[kAgreeing[i]] != 0} << i;
  const uint32_t detail =
      schema.xpos_is_tag ? word[kXpos] : word[kCase] + word[kVerbForm] + pronoun_type;
  word[kTag] = static_cast<uint32_t>(hash_number(detail, word[kUpos]));
}

void WordHashes::copy_tags(const WordHashes& other) {
  std::copy(other.values.begin() + index_of(kTag), other.values.end(), &(*this)[kTag]);
  word_class = other.word_class;
  agreeing = other.agreeing;
  feats = other.feats;
}

Words::Words(std::span<const Token> tokens, const TagSchema& schema, AttributeSet wanted,
             Arena& arena)
    : size_(tokens.size()), words_(arena.allocate<WordHashes>(absent() + size_t{2} * kReach + 1)) {
  static const std::array markers{marker("before"), marker("root"), marker("after"),
                                  marker("absent")};
  auto word = std::fill_n(words_.begin(), kReach, markers[0]);
  *word++ = markers[1];
  const size_t feats_per_word = schema.columns[kFeatsColumn] ? kMostFeats : 0;
  for (const Token& token : tokens) {
    *word = {};
    set_spelling(*word, token, schema, wanted);
    set_hints(*word, token.hints);
    if (schema.has_tags()) word->set_tags(token, schema, arena.allocate<uint32_t>(feats_per_word));
    ++word;
  }
  std::fill(std::fill_n(word, kReach, markers[2]), words_.end(), markers[3]);
  if (schema.has_tags()) set_edges(words_.subspan(kReach + 1, size_), tokens, schema);
}

void Words::drop_forms(uint32_t percent, uint64_t seed) {
  if (percent == 0) return;
  Random random({seed});
  for (WordHashes& word : words_.subspan(kReach + 1, size_)) {
    if (random.below(100) < percent) word[kForm] = word[kCased] = word[kLemma] = word[kStem] = 0;
  }
}

}  // namespace arcmix
