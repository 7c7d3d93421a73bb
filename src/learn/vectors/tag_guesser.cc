#include "learn/vectors/tag_guesser.h"

#include "stages/class_choice.h"

namespace arcmix {
namespace {

/// By which the right tag has to win: what so many updates with the vector itself would give.
constexpr int32_t kMargin = 4 * kVectorNorm * kVectorNorm;

int16_t clamped(int64_t weight) {
  return static_cast<int16_t>(std::clamp<int64_t>(weight, -INT16_MAX, INT16_MAX));
}

}  // namespace

TagGuesser::TagGuesser(size_t dimensions, size_t tags)
    : dimensions_(dimensions),
      tags_(tags),
      weights_(tags * dimensions),
      late_changes_(tags * dimensions) {}

void TagGuesser::learn(Vector vector, size_t tag) {
  Scores scores = scores_of(vector);
  scores[tag] -= kMargin;
  const size_t chosen = best_index(tags_, [&](size_t i) { return scores[i]; });
  if (chosen != tag) {
    add(vector, tag, 1);
    add(vector, chosen, -1);
  }
  ++steps_;
}

void TagGuesser::average() {
  for (size_t i = 0; i < weights_.size() && steps_ > 0; ++i) {
    weights_[i] = clamped(weights_[i] - late_changes_[i] / steps_);
  }
}

uint16_t TagGuesser::guesses_for(Vector vector) const {
  Scores scores = scores_of(vector);
  const size_t best = best_index(tags_, [&](size_t i) { return scores[i]; });
  const int64_t best_score = std::exchange(scores[best], INT32_MIN);
  const size_t second = best_index(tags_, [&](size_t i) { return scores[i]; });
  const int64_t lead = best_score - scores[second];
  const size_t sureness = lead < kMargin / 3 ? 1 : lead < kMargin ? 2 : 3;
  return static_cast<uint16_t>((sureness * Lexeme::kGuessedTags + best) * Lexeme::kGuessedTags +
                               second);
}

TagGuesser::Scores TagGuesser::scores_of(Vector vector) const {
  Scores scores{};
  for (size_t tag = 0; tag < tags_; ++tag) {
    scores[tag] = dot(vector, std::span(weights_).subspan(tag * dimensions_, dimensions_));
  }
  return scores;
}

void TagGuesser::add(Vector vector, size_t tag, int sign) {
  for (size_t i = 0, at = tag * dimensions_; i < dimensions_; ++i, ++at) {
    weights_[at] = clamped(weights_[at] + sign * vector[i]);
    late_changes_[at] += steps_ * sign * vector[i];
  }
}

}  // namespace arcmix
