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
    append_utf8(all_big || (starts_big && cased.empty())
                    ? text.alphabet().characters().upper(character)
                    : character,
                cased);
  }
  BoundedList<std::string_view> words(arena, std::ranges::count(cased, '\t') + 1);
  for_each_piece(copy_text(cased, arena), '\t',
                 [&](std::string_view word) { words.push_back(word); });
  return words.items();
}

/// Whether a sentence that starts with the token `first` ends after `last`, if a rule says so.
std::optional<bool> settled_end(const KnownText& known, std::span<const Range> tokens, int first,
                                int last) {
  const Graphemes& text = known.text;
  const Grapheme& gap = text[tokens[last].end];
  if (gap.line_break == LineBreak::kBeforeItem) return true;
  if (gap.line_break == LineBreak::kMeant) return std::nullopt;
  // A user's abbreviation ends no sentence before a small letter or a digit, nor before a word that
  // training never saw, which may well be a name.
  const Grapheme& end = text[tokens[last].end - 1];
  const Range next = tokens[last + 1];
  if (end.in_exception && end.symbol == '.' &&
      (text[next.begin].shape != 'A' || !known.was(Seen::kAsToken, next))) {
    return false;
  }
  if (!known.is_current()) return std::nullopt;
  // No sentence is a lone dash, quote or bullet, or the number of a list's item.
  const auto is_lone_mark = [&](int token) {
    return tokens[token].size() == 1 && !text[tokens[token].begin].is_alphanumeric() &&
           text[tokens[token].begin].symbol != U'―';
  };
  if (last == first && is_lone_mark(last)) return false;
  if (last + 2 == std::ssize(tokens) && is_lone_mark(last + 1)) return false;
  // Nor is it only the handles that a post starts with, and none ends between two initials.
  const auto is_handle = [&](Range token) {
    return token.size() > 1 && text.text(token)[0] == '@';
  };
  if (std::ranges::all_of(tokens.subspan(first, last + 1 - first), is_handle)) return false;
  const auto is_initial = [&](int place) {
    return text[place].shape == 'A' && text[place + 1].symbol == '.' && text[place - 1].is_space();
  };
  if (is_initial(tokens[last].end - 2) && is_initial(next.begin)) return false;
  const bool is_number =
      text[tokens[first].begin].shape == '0' && tokens[last].end - tokens[first].begin <= 3;
  return is_number ? std::optional(false) : std::nullopt;
}

}  // namespace

Tokeniser::Tokeniser(const ModelSpec& model)
    : alphabet_(*model.alphabet),
      exceptions_(model),
      expansions_(model.settings_of(kName).get<std::vector<std::string>>(kExpansions)),
      lexicon_(model.settings_of(kName).get<std::vector<uint8_t>>("lexicon"), UINT16_MAX),
      trusts_common_tokens_(model.settings_of(kName).find(kTrustsCommonTokens) != nullptr),
      answer_([this](int /*place*/, std::span<Key> features) {
        return score_of(features, weights()) > 0;
      }) {
  Record::require(std::ranges::all_of(expansions_, is_expansion), kExpansions);
}

std::span<TokenSpan> Tokeniser::split(std::string_view text, bool find_sentences,
                                      const SpellingMemo* memo, Arena& arena) const {
  Graphemes graphemes(text, alphabet_, arena);
  exceptions_.find_in(graphemes);
  const KnownText known = know(graphemes, memo);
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
    spans[token].ends_sentence =
        token + 1 - first == kLongestSentence ||
        settled_end(known, tokens, first, token).value_or(score_of(features, weights()) > 0);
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
  if (known.text[whole.begin].in_exception) return {};
  const std::optional<SpellingTraits> traits = known.recall(whole);
  if (!(traits ? traits->may_be_several_words : may_cut_words(known, whole))) return {};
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

void Tokeniser::annotate(Batch& batch, Arena& /*arena*/) const {
  for (Doc::Entry& sentence : batch.sentences()) {
    for (Token& token : sentence.tokens) {
      const std::string_view lemma = token.lexeme->given_lemma;
      if (lemma.empty() || (token.lemma != nullptr && !batch.task.retag)) continue;
      token.lemma = &batch.doc.vocabulary().lexeme(lemma);
      token.hints.lemma_is_predicted = sentence.changed.lemmas = true;
    }
  }
}

StageKind tokeniser_kind() {
  return {Tokeniser::kName, 3, make_stage<Tokeniser>,
          [](const ModelSpec& /*model*/) { return std::vector<std::string_view>{"FORM"}; }};
}

}  // namespace arcmix
