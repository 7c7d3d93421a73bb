#include "train/data/own_tags.h"
#include "base/unicode.h"

namespace arcmix {
namespace {

uint64_t hash_tagged_form(const Row& word) {
  return hash64(ascii_lower(word.form), hash64(word.upos.empty() ? word.xpos : word.upos));
}

}  // namespace

void OwnTags::add_lemmas(std::span<const Row> sentence) {
  for (const Row& word : sentence) {
    if (word.lemma.empty()) continue;
    lemmas_.insert(
        {hash_tagged_form(word), hash64(ascii_lower(word.lemma), hash_tagged_form(word))});
  }
}

void OwnTags::add(const std::vector<Analysis>& analyses, const std::vector<Label>& labels) {
  for (const Analysis& tags : analyses) {
    tags_.insert({Inventory::hash_of(tags.upos, tags.xpos, ""),
                  Inventory::hash_of(tags.upos, "", ""), Inventory::hash_of("", tags.xpos, "")});
    has_upos_ = has_upos_ || !tags.upos.empty();
    has_xpos_ = has_xpos_ || !tags.xpos.empty();
    has_feats_ = has_feats_ || !tags.feats.empty();
  }
  for (const Label& label : labels) labels_.insert(hash64(label.name));
}

bool OwnTags::has(std::string_view upos, std::string_view xpos) const {
  return (upos.empty() && xpos.empty()) || tags_.contains(Inventory::hash_of(upos, xpos, ""));
}

OwnTags::Emptied OwnTags::conform(Row& word) const {
  if (!has(word.upos, word.xpos) && has(word.xpos, word.upos)) std::swap(word.upos, word.xpos);
  if (!has_upos_) word.upos = {};
  if (!has_xpos_) word.xpos = {};
  if (!has_feats_) word.feats = {};
  const uint64_t form = word.lemma.empty() ? 0 : hash_tagged_form(word);
  const Emptied emptied{
      !has(word.upos, word.xpos), !word.label.empty() && !labels_.contains(hash64(word.label)),
      lemmas_.contains(form) && !lemmas_.contains(hash64(ascii_lower(word.lemma), form))};
  if (emptied.tag && !has(word.upos, "")) word.upos = {};
  if (emptied.tag && !has(word.upos, word.xpos)) word.xpos = {};
  if (emptied.label) word.label = {};
  if (emptied.lemma) word.lemma = {};
  return emptied;
}

}  // namespace arcmix
