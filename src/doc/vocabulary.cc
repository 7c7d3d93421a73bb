#include "doc/vocabulary.h"

#include "doc/row.h"

namespace arcmix {

Vocabulary::Vocabulary(const Inventory& inventory, const Lexicographer& model, size_t most_bytes)
    : inventory_(inventory),
      model_(model),
      most_bytes_(most_bytes),
      entries_(std::min(most_bytes, kSmallBytes)) {}

void Vocabulary::open() {
  if (open_docs_++ > 0 || bytes_ <= most_bytes_ * 7 / 8) return;
  // It keeps its memory, unless one Doc has made it grow by far.
  if (bytes_ > most_bytes_ + kSmallBytes) {
    lexemes_ = {};
    entries_.reset();
  }
  lexemes_.clear();
  unlisted_labels_ = {};
  tags_ = {};
  entries_.clear();
  bytes_ = 0;
}

std::string_view Vocabulary::keep(std::string_view text) {
  bytes_ += text.size();
  char* copy = entries_.pack<char>(text.size());
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

template <class Entry>
Entry& Vocabulary::keep_entry(const Entry& entry) {
  bytes_ += sizeof entry + alignof(Entry);
  return *std::construct_at(entries_.pack<Entry>(1), entry);
}

const Lexeme& Vocabulary::lexeme(std::string_view text) {
  const size_t hash = HashText()(text);
  if (const auto known = lexemes_.find(text, hash); known != lexemes_.end()) return *known->second;
  text = keep(text);
  const Alphabet& alphabet = inventory_.alphabet();
  alphabet.normalise(text, normal_);
  model_.respell(normal_);
  Lexeme& made = keep_entry(Lexeme(text, normal_ == text ? text : keep(normal_), alphabet));
  if (made.normal != text) {
    alphabet.spell(text, normal_);
    model_.respell(normal_);
    made.spelling = keep(normal_);
  }
  model_.describe(made);
  lexemes_.emplace(text, &made);
  return made;
}

const Tags& Vocabulary::tags(std::string_view upos, std::string_view xpos, std::string_view feats) {
  const uint64_t hash = Inventory::hash_of(upos, xpos, feats);
  if (const auto known = tags_.find(hash); known != tags_.end()) return *known->second;
  Tags& made = keep_entry(Tags(keep(upos), keep(xpos), keep(feats), inventory_.schema()));
  made.id = inventory_.find_analysis(hash);
  tags_.emplace(hash, &made);
  return made;
}

const Relation& Vocabulary::relation(std::string_view name) {
  if (const uint16_t id = inventory_.find_label(name); id != kUnlisted) {
    return inventory_.relation(id);
  }
  if (name.empty()) return kNoRelation;
  if (const auto known = unlisted_labels_.find(name); known != unlisted_labels_.end()) {
    return *known->second;
  }
  const Relation& made = keep_entry(Relation{keep(name), kUnlisted, is_root_label(name)});
  unlisted_labels_.emplace(made.name, &made);
  return made;
}

}  // namespace arcmix
