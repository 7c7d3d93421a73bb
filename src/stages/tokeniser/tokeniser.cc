#include "stages/tokeniser/tokeniser.h"

#include "base/characters.h"
#include "base/unicode.h"
#include "stages/stage_list.h"

namespace arcmix {
namespace {

bool is_expansion(std::string_view words) {
  bool sound = is_utf8(words) && words.find('\t') != words.npos &&
               words.size() <= kMaxWordBytes / 2 &&
               words.find_first_of(std::string_view("\0\r\n", 3)) == words.npos;
  for_each_piece(words, '\t', [&](std::string_view word) { sound = sound && !trim(word).empty(); });
  return sound;
}

/// The words take over the token's capitals: the first, or all.
std::span<const std::string_view> expand(std::string_view expansion, const Graphemes& text,
                                         Range token, Arena& arena) {
  const bool starts_big = text[token.begin].shape == 'A';
  const bool all_big = starts_big && token.size() > 1 && text[token.end - 1].shape == 'A';
  std::string cased;
  for (std::string_view rest = expansion; !rest.empty(); rest.remove_prefix(decode(rest).bytes)) {
    const int32_t character = decode(rest).character;
    append_utf8(all_big || (starts_big && cased.empty()) ? to_upper(character) : character, cased);
  }
  BoundedList<std::string_view> words(arena, std::ranges::count(cased, '\t') + 1);
  for_each_piece(copy_text(cased, arena), '\t',
                 [&](std::string_view word) { words.push_back(word); });
  return words.items();
}

}  // namespace

Tokeniser::Tokeniser(const ModelSpec& model)
    : expansions_(model.settings_of(kName).get<std::vector<std::string>>(kExpansions)),
      lexicon_(model.settings_of(kName).get<std::vector<uint8_t>>("lexicon"), UINT16_MAX),
      answer_([this](int /*place*/, std::span<Key> features) {
        return score_of(features, weights()) > 0;
      }) {
  Record::require(std::ranges::all_of(expansions_, is_expansion), kExpansions);
}

std::span<TokenSpan> Tokeniser::split(std::string_view text, bool find_sentences,
                                      Arena& arena) const {
  const Graphemes graphemes(text, arena);
  const KnownText known{graphemes, lexicon_.whole()};
  const std::span<const Range> tokens = find_tokens(known, {0, graphemes.size()}, answer_, arena);
  if (tokens.empty()) return {};
  const auto count = static_cast<int>(tokens.size());
  const std::span<TokenSpan> spans = arena.allocate<TokenSpan>(tokens.size());
  for (int i = 0; i < count; ++i) {
    spans[i] = {graphemes[tokens[i].begin].begin, graphemes[tokens[i].end - 1].end, i + 1 == count,
                words_of(known, tokens, i, arena)};
  }
  int first = 0;
  const auto ends_sentence = [&](int token, std::span<Key> features) {
    spans[token].ends_sentence = token + 1 - first == kLongestSentence || answer_(token, features);
    if (spans[token].ends_sentence) first = token + 1;
    return spans[token].ends_sentence;
  };
  if (find_sentences) find_sentence_ends(known, tokens, {0, count}, ends_sentence, arena);
  return spans;
}

std::span<const std::string_view> Tokeniser::words_of(const KnownText& known,
                                                      std::span<const Range> tokens, int token,
                                                      Arena& arena) const {
  const Range whole = tokens[token];
  const uint16_t number =
      known.lexicon.find(lexicon_key(Seen::kAsContraction, known.text.hash(whole))).value_or(0);
  if (number > 0 && number <= expansions_.size() && is_contraction(known, tokens, token, answer_)) {
    return expand(expansions_[number - 1], known.text, whole, arena);
  }
  std::vector<int> cuts;
  find_word_cuts(known, tokens, token, [this, &cuts](int place, std::span<Key> features) {
    const bool is_cut = answer_(place, features);
    if (is_cut) cuts.push_back(place);
    return is_cut;
  });
  if (cuts.empty()) return {};
  cuts.push_back(whole.end);
  BoundedList<std::string_view> words(arena, cuts.size());
  int begin = whole.begin;
  for (const int end : cuts) words.push_back(known.text.text({std::exchange(begin, end), end}));
  return words.items();
}

void Tokeniser::normalise(std::string& form) const {
  if (is_ascii(form)) return;
  std::string plain;
  for (std::string_view rest = form; !rest.empty(); rest.remove_prefix(decode(rest).bytes)) {
    const int32_t character = decode(rest).character;
    // A joiner is part of a word's spelling in some scripts, and of many an emoji.
    const bool is_joiner = character == 0x200C || character == 0x200D;
    if (is_joiner || visibility_of(character) != Visibility::kInvisible) {
      append_utf8(plain_apostrophe(character), plain);
    }
  }
  if (!plain.empty()) form = plain;
}

StageKind tokeniser_kind() {
  return {Tokeniser::kName, 1, make_stage<Tokeniser>,
          [](const ModelSpec& /*model*/) { return std::vector<std::string_view>{"FORM"}; }};
}

}  // namespace arcmix
