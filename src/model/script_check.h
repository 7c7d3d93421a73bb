#pragma once

#include <atomic>

#include "features/word_keys.h"
#include "model/pipeline.h"

namespace arcmix {

/// The letters that a model has seen: those at the start or end of a word for which its tagger has
/// weights. A model without such features knows every letter. Threads may share one.
class KnownLetters {
 public:
  explicit KnownLetters(const Pipeline& model);

  bool has(int32_t letter) const;
  const ModelSpec& spec() const { return model_.spec(); }

 private:
  enum Answer : uint8_t { kNotAsked, kKnown, kUnknown };

  bool ask_tagger(int32_t letter) const;

  const Pipeline& model_;
  std::optional<WordKeys> keys_;
  mutable std::vector<std::atomic<Answer>> answers_;  // By character.
};

/// Refuses an input in a script that the model never saw, and lets foreign passages among others
/// pass. A passage is a paragraph, a row or a sentence, and the first 200 decide.
class ScriptCheck {
 public:
  /// `name` is the input's, for the error.
  ScriptCheck(const KnownLetters& known, std::string name)
      : known_(known), name_(std::move(name)) {}

  void add(std::string_view passage);
  /// Words with tags do not count unless they are to be tagged again, as a parser can go by tags.
  void add(std::span<const Row> words, bool retag);
  /// Judges an input that ended before it was judged.
  void finish() const;

 private:
  const KnownLetters& known_;
  std::string name_;
  uint64_t passages_ = 0;
  uint64_t foreign_passages_ = 0;
  uint64_t letters_ = 0;
  uint64_t unknown_letters_ = 0;
};

}  // namespace arcmix
