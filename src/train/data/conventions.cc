#include "train/data/conventions.h"

#include <fmt/format.h>
#include "base/hash.h"
#include "base/unicode.h"

namespace arcmix {

void Conventions::Uses::add(std::string_view name, bool is_after_head) {
  if (name.empty()) return;
  auto found = by_name.find(name);
  if (found == by_name.end()) found = by_name.emplace(name, Use()).first;
  ++arcs;
  ++found->second.arcs;
  found->second.after_head += is_after_head ? 1 : 0;
}

Conventions::Use Conventions::Uses::of(std::string_view name) const {
  const auto found = by_name.find(name);
  return found == by_name.end() ? Use() : found->second;
}

uint64_t Conventions::Uses::share_lacking_in(const Uses& other,
                                             std::vector<std::string>& examples) const {
  constexpr uint64_t kLeastExpected = 15;
  constexpr uint64_t kTimesRarer = 50;
  constexpr size_t kExamples = 4;
  std::multimap<uint64_t, std::string_view, std::greater<>> lacking;
  uint64_t total = 0;
  for (const auto& [name, use] : by_name) {
    const uint64_t expected = use.arcs * other.arcs / arcs;
    if (expected < kLeastExpected || other.of(name).arcs * kTimesRarer > expected) continue;
    lacking.emplace(use.arcs, name);
    total += use.arcs;
  }
  for (const auto& [count, name] : lacking) {
    if (examples.size() == kExamples) break;
    examples.push_back(fmt::format("{} ({} times against {})", name, count, other.of(name).arcs));
  }
  return 100 * total / std::max<uint64_t>(arcs, 1);
}

void Conventions::add(std::span<const Row> sentence) {
  words_ += sentence.size();
  for (size_t i = 0; i < sentence.size(); ++i) {
    const Row& word = sentence[i];
    if (!is_punctuation(word.form)) ++forms_[hash64(ascii_lower(word.form))];
    if (word.head <= 0) continue;
    const bool is_after_head = std::cmp_less_equal(word.head, i);
    labels_.add(without_subtype(word.label), is_after_head);
    upos_.add(word.upos, is_after_head);
    xpos_.add(word.xpos, is_after_head);
  }
}

std::optional<std::string> Conventions::other_labels(const Conventions& other) const {
  // One genre may lack what another has, but then it has nothing in its place.
  constexpr uint64_t kLeastPercent = 2;
  std::vector<std::string> here;
  std::vector<std::string> there;
  if (labels_.share_lacking_in(other.labels_, here) < kLeastPercent ||
      other.labels_.share_lacking_in(labels_, there) < kLeastPercent) {
    return std::nullopt;
  }
  return fmt::format("in samples of {} and {} words, the labels {} are used here, and {} there",
                     words_, other.words_, fmt::join(here, ", "), fmt::join(there, ", "));
}

std::optional<std::string> Conventions::other_heads(const Conventions& other) const {
  constexpr uint64_t kFewestArcs = 30;
  constexpr int64_t kLeastPoints = 60;
  constexpr uint64_t kLeastPercent = 2;
  const auto both_have = [&](Uses Conventions::*kinds) {
    return (this->*kinds).arcs > 0 && (other.*kinds).arcs > 0;
  };
  const auto kinds = both_have(&Conventions::labels_) ? &Conventions::labels_
                     : both_have(&Conventions::upos_) ? &Conventions::upos_
                                                      : &Conventions::xpos_;
  const Uses& ours = this->*kinds;
  const Uses& theirs = other.*kinds;
  const auto percent = [](Use use) {
    return static_cast<int64_t>(100 * use.after_head / use.arcs);
  };
  std::vector<std::string> turned;
  uint64_t arcs = 0;
  for (const auto& [name, here] : ours.by_name) {
    const Use there = theirs.of(name);
    if (std::min(here.arcs, there.arcs) < kFewestArcs) continue;
    if (std::abs(percent(here) - percent(there)) < kLeastPoints) continue;
    arcs += std::min(here.arcs, there.arcs * ours.arcs / theirs.arcs);
    turned.push_back(fmt::format("{} follows its head {} times in {} here, and {} in {} there",
                                 name, here.after_head, here.arcs, there.after_head, there.arcs));
  }
  if (turned.empty() || 100 * arcs < kLeastPercent * ours.arcs) return std::nullopt;
  return fmt::format("{}", fmt::join(turned, "; "));
}

std::optional<std::string> Conventions::other_language(const Conventions& other) const {
  constexpr size_t kCommonest = 50;
  constexpr uint64_t kFewestWords = 1000;
  constexpr uint64_t kTimesRarer = 5;
  if (std::min(words_, other.words_) < kFewestWords) return std::nullopt;
  std::vector<std::pair<uint64_t, uint64_t>> commonest;
  commonest.reserve(other.forms_.size());
  for (const auto& [form, count] : other.forms_) commonest.emplace_back(count, form);
  std::ranges::sort(commonest, std::greater());
  commonest.resize(std::min(commonest.size(), kCommonest));
  // Two languages may share a short word by chance, so none counts for more than is expected.
  uint64_t expected = 0;
  uint64_t found = 0;
  for (const auto& [count, form] : commonest) {
    const uint64_t due = count * words_ / other.words_;
    expected += due;
    found += forms_.contains(form) ? std::min(forms_.at(form), due) : 0;
  }
  if (found * kTimesRarer >= expected) return std::nullopt;
  return fmt::format(
      "it seems to be in another language, as the {} commonest words there come {} times in {} "
      "words here, where {} would be expected",
      commonest.size(), found, words_, expected);
}

void FileSampler::add(const TextSentence& sentence) {
  const bool starts_file = sentence.file != file_;
  if (Conventions::is_enough(sample_.words(), starts_file)) finish();
  if (starts_file) file_ = sentence.file;
  if (starts_file || sample_.words() == 0) place_ = sentence.place();
  sample_.add(sentence.tokens);
}

void FileSampler::finish() {
  if (sample_.words() > 0) judge_(place_, sample_);
  sample_ = {};
}

}  // namespace arcmix
