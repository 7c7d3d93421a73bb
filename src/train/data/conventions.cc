#include "train/data/conventions.h"

#include "base/error.h"
#include "base/unicode.h"
#include "doc/tree.h"

namespace arcmix {

uint64_t Conventions::share_lacking_in(const Conventions& other,
                                       std::vector<std::string>& examples) const {
  constexpr uint64_t kLeastExpected = 15;
  constexpr uint64_t kTimesRarer = 50;
  constexpr size_t kExamples = 4;
  std::multimap<uint64_t, std::string, std::greater<>> lacking;
  uint64_t total = 0;
  for (const auto& [name, here] : labels_) {
    const uint64_t expected = here * other.labelled_ / labelled_;
    const uint64_t there = other.labels_.contains(name) ? other.labels_.at(name) : 0;
    if (expected < kLeastExpected || there * kTimesRarer > expected) continue;
    lacking.emplace(here, fmt::format("{} ({} times against {})", name, here, there));
    total += here;
  }
  for (const auto& [count, example] : lacking) {
    if (examples.size() < kExamples) examples.push_back(example);
  }
  return 100 * total / std::max<uint64_t>(labelled_, 1);
}

void Conventions::add(std::span<const Row> sentence) {
  words_ += sentence.size();
  std::vector<bool> is_head(sentence.size() + 1);
  for (const Row& word : sentence) {
    if (word.head > 0 && std::cmp_less(word.head, is_head.size())) is_head[word.head] = true;
    if (word.head <= 0 || word.label.empty()) continue;
    ++labels_[std::string(without_subtype(word.label))];
    ++labelled_;
  }
  if (std::cmp_less(count_heads(sentence), sentence.size())) return;
  constexpr size_t kLongestFunctionWord = 15;
  for (size_t i = 0; i < sentence.size(); ++i) {
    if (sentence[i].form.size() > kLongestFunctionWord) continue;
    Form& form = short_forms_[ascii_lower(sentence[i].form)];
    ++form.uses;
    form.as_head += is_head[i + 1] ? 1 : 0;
  }
}

std::optional<std::string> Conventions::other_labels(const Conventions& other) const {
  // One genre may lack what another has, but then it has nothing in its place.
  constexpr uint64_t kLeastPercent = 2;
  std::vector<std::string> here;
  std::vector<std::string> there;
  if (share_lacking_in(other, here) < kLeastPercent ||
      other.share_lacking_in(*this, there) < kLeastPercent) {
    return std::nullopt;
  }
  return fmt::format("in samples of {} and {} words, the labels {} are used here, and {} there",
                     words_, other.words_, fmt::join(here, ", "), fmt::join(there, ", "));
}

std::optional<std::string> Conventions::other_heads(const Conventions& other) const {
  constexpr uint64_t kFewestUses = 10;
  constexpr int64_t kLeastPoints = 75;
  constexpr uint64_t kLeastPercent = 3;
  const auto percent = [](Form form) {
    return static_cast<int64_t>(100 * form.as_head / form.uses);
  };
  uint64_t turned = 0;
  std::pair<uint64_t, std::string> commonest;
  for (const auto& [text, here] : short_forms_) {
    const Form there = other.short_forms_.contains(text) ? other.short_forms_.at(text) : Form();
    if (std::min(here.uses, there.uses) < kFewestUses) continue;
    if (std::abs(percent(here) - percent(there)) < kLeastPoints) continue;
    turned += std::min(here.uses, there.uses * words_ / other.words_);
    commonest = std::max(
        commonest,
        {here.uses, fmt::format("{} has dependents {} times in {} here, and {} in {} there",
                                quote(text), here.as_head, here.uses, there.as_head, there.uses)});
  }
  if (100 * turned <= kLeastPercent * words_) return std::nullopt;
  return commonest.second;
}

void LabelAgreement::add(const TextSentence& sentence) {
  const bool starts_file = sentence.file != file_;
  // A file that is too small to judge goes with the next.
  if (sample_.words() >= (starts_file ? 2000 : 20'000)) judge();
  if (starts_file) file_ = sentence.file;
  if (starts_file || sample_.words() == 0) place_ = sentence.place();
  sample_.add(sentence.tokens);
}

void LabelAgreement::judge() {
  if (const std::optional<std::string> difference = sample_.other_labels(largest_)) {
    fail(
        "{}: the data here plainly disagrees with that at {}, and a model of both would be worse: "
        "{}; convert one, or leave it out",
        place_, largest_place_, *difference);
  }
  if (sample_.words() > largest_.words()) {
    std::swap(largest_, sample_);
    largest_place_ = place_;
  }
  sample_ = {};
}

}  // namespace arcmix
