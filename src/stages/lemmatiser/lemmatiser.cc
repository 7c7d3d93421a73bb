#include "stages/lemmatiser/lemmatiser.h"

#include "base/characters.h"
#include "stages/class_choice.h"
#include "stages/stage_list.h"

namespace arcmix {
namespace {

/// Of the edits that cut the same ending, only so many of the commonest are tried.
constexpr size_t kEditsPerEnding = 24;
constexpr size_t kLongestEnding = 10;

uint32_t hash_ending(Letters letters, size_t length) {
  return hash32(letters.last(std::min(length, letters.size())));
}

/// A URL, an e-mail address, a handle, a hashtag, a file name or a citation.
bool is_address(std::string_view form) {
  const auto is_letter = [&](size_t at) {
    return at < form.size() && (form[at] | 0x20) >= 'a' && (form[at] | 0x20) <= 'z';
  };
  if (form.size() > 1 && form.find_first_of("#/[") == 0) return true;
  for (size_t at = 0; at + 1 < form.size(); ++at) {
    const bool has_extension = form[at] == '.' && at > 1 && is_letter(at + 1) &&
                               form.size() > at + 2 && !form.ends_with('.');
    if (has_extension || form[at] == '@' || form.substr(at).starts_with("://") ||
        (form[at] == '_' && at > 0))
      return true;
  }
  return false;
}

/// What all of a word's candidates share.
struct FormTraits {
  FormTraits(const TaggedWord& word, bool starts_sentence) {
    const Letters given = word.form.in(Casing::kAsGiven);
    for (size_t i = 0; i < endings.size(); ++i) endings[i] = hash_ending(word.form.lower(), i + 1);
    start = hash32(word.form.lower().first(std::min<size_t>(3, given.size())));
    shape = combine(word.table[given.front()].shape, word.table[given.back()].shape,
                    word.table[given[given.size() / 2]].shape);
    place = combine(shape, starts_sentence);
  }

  std::array<uint32_t, 5> endings{};
  uint32_t start;
  uint64_t shape;
  uint64_t place;
};

/// `agreement` says which of the lemmas that the form had with other tags this one is.
/// `known` is 1 if training had the lemma, and 2 if with the same category.
FeatureList lemma_features(const TaggedWord& word, const FormTraits& form, const Edit& edit,
                           Casing casing, Letters lemma, int agreement, int known) {
  const uint64_t front = combine(edit.cut_front.hash, hash32(edit.add_front));
  const uint64_t change = combine(front, edit.cut_back.hash, hash32(edit.add_back));
  FeatureList features(0);
  features.add(change);
  features.add(change, word.category);
  features.add(change, word.tags);
  features.add(change, word.tags, form.endings[1]);
  features.add(change, word.category, form.shape);
  for (const uint32_t ending : form.endings) {
    features.add(change, ending);
    features.add(change, ending, word.category);
  }
  features.add(front, form.start);
  features.add(front, word.tags);
  features.add(edit.cut_back.hash, word.tags);
  features.add(hash32(edit.add_back), word.tags);
  for (size_t length = 1; length <= 4; ++length)
    features.add(hash_ending(lemma, length), word.category);
  features.add(hash_ending(lemma, 2), word.tags);
  features.add(casing, form.place, word.category);
  features.add(casing, form.shape, word.tags);
  features.add(casing, form.shape, form.endings[2]);
  features.add(known);
  features.add(known, word.category);
  features.add(known, std::min<size_t>(lemma.size(), 7));
  features.add(known, change);
  features.add(known, casing, form.place);
  features.add(agreement);
  features.add(agreement, word.category, known);
  return features;
}

}  // namespace

TaggedWord::TaggedWord(const Token& token, ColumnSet columns, Arena& arena)
    : form(token.lexeme->spelling, token.lexeme->alphabet->characters(), arena),
      lower(hash32(form.lower())),
      category((*token.tags)[columns[kUposColumn] ? Attribute::kUpos : Attribute::kXpos]),
      tags(combine(category, (*token.tags)[Attribute::kXpos], token.tags->feats_as_written)),
      table(token.lexeme->alphabet->characters()),
      is_typo(token.tags->feats.find("Typo=Yes") != std::string_view::npos) {}

Lemmatiser::Lemmatiser(const ModelSpec& model)
    : columns_(model.schema.columns),
      lexicon_(model.settings_of(kName).get<std::vector<uint8_t>>("lexicon"), UINT16_MAX) {
  const auto& texts = model.settings_of(kName).get<std::vector<std::string>>(kEdits);
  if (const Record& settings = model.settings_of(kName); settings.find(kLeastLead) != nullptr) {
    least_lead_ = static_cast<Weight>(settings.number(kLeastLead, 0, kMaxWeight));
  }
  Record::require(texts.size() * kCasings.size() <= UINT16_MAX, kEdits);
  for (const std::string& text : texts) {
    const Edit& edit = edits_.emplace_back(Edit::parse(text));
    if (edit.text() == no_edit_.text() || edit.cut_back.length > kLongestEnding) continue;
    std::vector<uint16_t>& alike = edits_by_ending_[edit.cut_back.hash];
    if (alike.size() < kEditsPerEnding) alike.push_back(static_cast<uint16_t>(edits_.size() - 1));
  }
}

void Lemmatiser::annotate(Batch& batch, Arena& /*arena*/) const {
  for (auto& [tokens, changed, text] : batch.sentences()) {
    for (Token& token : tokens) {
      if (!batch.task.retag && token.lemma != nullptr) continue;
      token.lemma = &lemma_of(token, &token == tokens.data(), batch.doc);
      token.hints.lemma_tag = token.coarse_tag();
      token.hints.lemma_is_predicted = changed.lemmas = true;
    }
  }
}

void Lemmatiser::revise(Batch& batch, Arena& /*arena*/) const {
  for (auto& [tokens, changed, text] : batch.sentences()) {
    for (Token& token : tokens) {
      if (!token.hints.lemma_is_predicted || token.hints.lemma_tag == token.coarse_tag()) continue;
      token.lemma = &lemma_of(token, &token == tokens.data(), batch.doc);
    }
  }
}

const Lexeme& Lemmatiser::lemma_of(const Token& token, bool starts_sentence, Doc& doc) const {
  struct Found {
    const Tags* tags;
    const Lexeme* lemma;
    bool starts_sentence;
  };
  constexpr size_t kKept = 3;  // The latest first.
  const Arena::Scope scope(doc.arena());
  const std::span<Found> kept =
      doc.vocabulary().memo<Found>(*token.lexeme, Lexeme::kLemmas, edition(), kKept, doc.arena(),
                                   [](std::span<Found> none) { std::ranges::fill(none, Found{}); });
  for (const Found& found : kept) {
    if (found.tags == token.tags && found.starts_sentence == starts_sentence) return *found.lemma;
  }
  std::shift_right(kept.begin(), kept.end(), 1);
  kept[0] = {token.tags, &find_lemma(token, starts_sentence, doc), starts_sentence};
  return *kept[0].lemma;
}

const Lexeme& Lemmatiser::find_lemma(const Token& token, bool starts_sentence, Doc& doc) const {
  Arena& arena = doc.arena();
  const TaggedWord word(token, columns_, arena);
  const auto spelt = [&](std::string_view text) -> const Lexeme& {
    return text == token.lexeme->text ? *token.lexeme : doc.vocabulary().lexeme(text);
  };
  const Lexeme& form = *token.lexeme;
  if (!form.given_lemma.empty()) return spelt(form.given_lemma);
  if (least_lead_ && is_address(form.spelling)) return form;
  if (word.form.size() == 0) return spelt(form.spelling);

  const std::optional<Letters> known = look_up(word, lexicon_.whole(), arena);
  // An edit can leave a space at an end of a word that holds one, or `_`, which means no lemma.
  const std::string lemma = to_utf8(known ? *known : best_candidate(word, starts_sentence, arena));
  return spelt(lemma == "_" || trim(lemma) != lemma ? form.spelling : lemma);
}

Letters Lemmatiser::best_candidate(const TaggedWord& word, bool starts_sentence,
                                   Arena& arena) const {
  const std::span<const Candidate> all = candidates(word, starts_sentence, lexicon_.whole(), arena);
  if (all.size() == 1) return all[0].lemma;
  // Scoring them all at once lets the waits for memory overlap.
  BoundedList<Key> keys(arena, all.size() * FeatureList::kMost);
  BoundedList<uint32_t> ends(arena, all.size());
  for (const Candidate& candidate : all) {
    for (const Key key : candidate.features) keys.push_back(key);
    ends.push_back(static_cast<uint32_t>(keys.size()));
  }
  const std::span<Weight> sums = arena.allocate<Weight>(all.size());
  weights().sum_groups(keys.items(), ends.items(), sums);
  const auto score = [&](size_t i) {
    const bool is_new = !all[i].is_unedited && !all[i].is_known;
    return sums[i] - (is_new ? least_lead_.value_or(0) : 0);
  };
  return all[best_index(all.size(), score)].lemma;
}

std::optional<Letters> Lemmatiser::apply(std::optional<uint16_t> rule, const Spelling& form,
                                         Arena& arena) const {
  if (!rule) return std::nullopt;
  const size_t index = *rule / kCasings.size();
  if (index >= edits_.size() || !edits_[index].fits(form)) return std::nullopt;
  return edits_[index].apply(form.in(kCasings[*rule % kCasings.size()]), arena);
}

std::span<const Edit*> Lemmatiser::edits_for(const TaggedWord& word, Lexicon::View lexicon,
                                             Arena& arena) const {
  BoundedList<const Edit*> edits(arena, (kLongestEnding + 1) * kEditsPerEnding + 3);
  edits.push_back(&no_edit_);
  for (size_t length = 0; length <= std::min(word.form.size(), kLongestEnding); ++length) {
    // An edit that leaves next to nothing of a form invents a word, as "ink" for "ought".
    if (is_careful() && length > 2 && length + 2 > word.form.size()) break;
    const auto alike = edits_by_ending_.find(hash_ending(word.form.lower(), length));
    if (alike == edits_by_ending_.end()) continue;
    for (const uint16_t index : alike->second) {
      if (edits_[index].fits(word.form) && lexicon.has(edit_key(index)))
        edits.push_back(&edits_[index]);
    }
  }
  for (const uint64_t key : {word.category_key(), word.form_key()}) {
    const size_t index = lexicon.find(key).value_or(UINT16_MAX) / kCasings.size();
    if (index < edits_.size() && edits_[index].fits(word.form) &&
        std::ranges::count(edits.items(), &edits_[index]) == 0) {
      edits.push_back(&edits_[index]);
    }
  }
  return edits.items();
}

std::span<Lemmatiser::Candidate> Lemmatiser::candidates(const TaggedWord& word,
                                                        bool starts_sentence, Lexicon::View lexicon,
                                                        Arena& arena, bool as_new) const {
  const FormTraits form(word, starts_sentence);
  const std::array hints{apply(lexicon.find(word.category_key()), word.form, arena),
                         apply(lexicon.find(word.form_key()), word.form, arena)};
  const std::span<const Edit*> edits = edits_for(word, lexicon, arena);
  BoundedList<Candidate> all(arena, edits.size() * kCasings.size());
  for (const Casing casing : kCasings) {
    if (word.form.repeats(casing)) continue;
    for (const Edit* edit : edits) {
      const Letters lemma = edit->apply(word.form.in(casing), arena);
      int agreement = 0;
      for (const std::optional<Letters>& hint : hints) {
        agreement = 3 * agreement + (hint ? 1 + int{std::ranges::equal(*hint, lemma)} : 0);
      }
      const uint32_t hash = hash32(lemma);
      const int known = lexicon.has(word.lemma_in_category_key(hash))
                            ? 2
                            : int{lexicon.has(TaggedWord::lemma_key(hash))};
      FeatureList features = lemma_features(word, form, *edit, casing, lemma,
                                            as_new ? 0 : agreement, as_new ? 0 : known);
      const std::span<Key> keys = arena.allocate<Key>(features.keys().size());
      std::ranges::copy(features.keys(), keys.begin());
      all.push_back({lemma, keys, edit == &no_edit_, known > 0});
    }
  }
  return all.items();
}

StageKind lemmatiser_kind() {
  return {Lemmatiser::kName, 2, make_stage<Lemmatiser>,
          [](const ModelSpec& /*model*/) { return std::vector<std::string_view>{"LEMMA"}; }};
}

}  // namespace arcmix
