#include "model/pipeline.h"

namespace arcmix {
namespace {

/// How many of `tokens` the next piece takes: up to a sentence's end, if one is in its later half.
size_t next_piece(std::span<const Token> tokens, size_t longest) {
  if (tokens.size() <= longest) return tokens.size();
  for (size_t length = longest; length > longest / 2; --length) {
    const std::string_view form = tokens[length - 1].form;
    if (form == "." || form == "!" || form == "?" || form == "。") return length;
  }
  return longest;
}

}  // namespace

Pipeline::Pipeline(Description description)
    : description_(std::move(description)),
      attributes_(description_.templates.attributes_used(Section::kLabel, Section::kTriSibling)),
      labeller_(description_),
      pruner_(description_),
      parser_(description_),
      weights_{WeightTable(), WeightTable(), WeightTable(), WeightTable()} {
  if (description_.has(Stage::kTagger)) tagger_.emplace(description_);
}

std::unique_ptr<Pipeline> Pipeline::load(const File& file) {
  ModelData model = load_model(file);
  auto pipeline = std::make_unique<Pipeline>(std::move(model.description));
  for (const Stage stage : kStages) {
    const PackedWeights packed = std::move(model.weights[index_of(stage)]);
    pipeline->weights(stage) = WeightTable(packed.size());
    pipeline->set_weights(stage, packed);
  }
  return pipeline;
}

void Pipeline::tag(std::span<Token> tokens, bool keep_given, Arena& arena) const {
  const Arena::Scope scope(arena);
  tagger_->assign(tagger_->choose(tokens, weights(Stage::kTagger), keep_given, arena), tokens,
                  keep_given);
}

void Pipeline::parse(std::span<Token> tokens, Arena& arena) const {
  const Arena::Scope sentence_scope(arena);
  const Words words = words_of(tokens, arena);
  int32_t root = 0;
  for (size_t first = 0, length = 0; first < tokens.size(); first += length) {
    const Arena::Scope scope(arena);
    length = next_piece(tokens.subspan(first), description_.piece_length);
    const std::span<Token> piece = tokens.subspan(first, length);
    const Tree heads = find_heads(length == tokens.size() ? words : words_of(piece, arena), arena);
    for (size_t word = 1; word <= length; ++word) {
      piece[word - 1].head = heads[word] == 0 ? root : static_cast<int32_t>(first + heads[word]);
      piece[word - 1].label = {};
      if (heads[word] == 0 && root == 0) root = static_cast<int32_t>(word);
    }
  }
  if (description_.has(Stage::kLabeller)) {
    labeller_.label(words, tokens, weights(Stage::kLabeller), arena);
  }
}

Tree Pipeline::find_heads(const Words& words, Arena& arena) const {
  const ParserInput input(words, arena);
  const Candidates candidates = pruner_.prune(input, weights(Stage::kPruner), {}, arena);
  return parser_.parse(input, candidates, weights(Stage::kParser), arena);
}

}  // namespace arcmix
