#pragma once

#include "stages/lstm/input_rows.h"
#include "stages/stage.h"

namespace arcmix {

/// Gives each sentence an Encoding. The tagger and the labeller add its scores to their own. The
/// pruner has no others, and the parser adds them to those of the arcs that are left.
class Lstm final : public Stage {
 public:
  static constexpr std::string_view kName = "lstm";
  static constexpr uint32_t kMostWidth = 512;

  struct Settings {
    static Settings from(const Record& record);
    Record record() const;

    /// With so many rows in its table.
    NetworkShape shape(const ModelSpec& model, size_t rows) const;

    // All four are whole blocks.
    uint32_t width;  // Of each direction.
    uint32_t input_size;
    uint32_t arc_size;
    uint32_t label_size;
    LstmShares shares;
    // See InputRows.
    std::vector<std::string> attributes;
    std::vector<uint8_t> slots;
  };

  explicit Lstm(const ModelSpec& model);

  /// It does nothing until it has weights.
  void annotate(Batch& batch, Arena& arena) const override;

  void reserve(size_t /*weights*/) override {}

  const InputRows& input_rows() const { return input_rows_; }
  const NetworkShape& shape() const { return shape_; }
  const Network& network() const { return network_; }
  LstmShares shares() const { return shares_; }

 private:
  /// A sentence, or a span of one that is too long, and where its states go.
  struct Span {
    std::span<const Token> tokens;
    int8_t* states;
  };

  Lstm(const ModelSpec& model, const Settings& settings);

  void take_weights(const PackedWeights& packed) override { network_ = {shape_, packed.network()}; }
  void encode(std::span<const Span> spans, ColumnSet shown_tags, Vocabulary& vocabulary,
              Arena& arena) const;

  const ModelSpec& model_;
  InputRows input_rows_;
  NetworkShape shape_;
  LstmShares shares_;
  Network network_;
};

}  // namespace arcmix
