#pragma once

#include "stages/lexicon.h"
#include "stages/stage.h"

namespace arcmix {

/// Tells later stages what a word's vector says of it. A model holds no vectors, only each word's
/// cluster, the tags that its vector suggests and, for an LSTM, its code. This stage has no
/// weights.
class Vectors final : public Stage {
 public:
  static constexpr std::string_view kName = "vectors";

  struct CodeEntry {
    uint32_t key;
    Lexeme::VectorCode code;
  };

  /// All are in order of the hash of a word as it is written; Lexeme says what their values mean.
  static Record settings_for(std::span<const Lexicon::Entry> clusters,
                             std::span<const Lexicon::Entry> guesses,
                             std::span<const CodeEntry> codes = {});

  explicit Vectors(const ModelSpec& model);

  /// A word with no vector as it is written takes that of its `form`, if there is one.
  void describe(Lexeme& lexeme) const override;

  void reserve(size_t /*weights*/) override {}

 private:
  void take_weights(const PackedWeights& /*packed*/) override {}

  Lexicon clusters_;
  Lexicon guesses_;
  std::vector<CodeEntry> codes_;
};

}  // namespace arcmix
