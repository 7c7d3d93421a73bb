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

/// A sentence, or a stretch of one that is too long, between the pruner and the parser.
struct Piece {
  /// The sentence's first root becomes `root`, and later ones hang from it.
  void attach(ConstTree heads, int32_t& root) const {
    for (size_t word = 1; word < heads.size(); ++word) {
      Token& token = sentence[first + word - 1];
      token.head = heads[word] == 0 ? root : static_cast<int32_t>(first + heads[word]);
      token.label = {};
      if (token.head == 0) root = static_cast<int32_t>(word);
    }
  }

  std::span<Token> sentence;
  size_t first;
  ParserInput input;
  Candidates candidates;
};

}  // namespace

Pipeline::Pipeline(Description description)
    : description_(std::move(description)),
      attributes_(description_.templates.attributes_used(Section::kLabel, Section::kCrossed)),
      labeller_(description_),
      pruner_(description_),
      parser_(description_) {
  if (description_.has(Stage::kTagger)) tagger_.emplace(description_);
}

std::unique_ptr<Pipeline> Pipeline::load(const File& file) {
  ModelData model = load_model(file);
  auto pipeline = std::make_unique<Pipeline>(std::move(model.description));
  for (const Stage stage : kStages) {
    pipeline->set_weights(stage, std::exchange(model.weights[index_of(stage)], {}));
  }
  return pipeline;
}

void Pipeline::reserve(Stage stage, size_t weights) {
  if (chooses_classes(stage)) {
    rows_of(stage) = FrozenRows(weights);
  } else {
    weights_of(stage) = FrozenWeights(weights);
  }
}

void Pipeline::set_weights(Stage stage, const PackedWeights& packed) {
  if (chooses_classes(stage)) {
    rows_of(stage).assign(packed, description_.row_size(stage));
  } else {
    weights_of(stage).assign(packed);
  }
}

void Pipeline::tag(std::span<Token> tokens, bool keep_given, Arena& arena) const {
  const Arena::Scope scope(arena);
  tagger_->assign(tagger_->choose(tokens, tagger_weights_, keep_given, arena), tokens, keep_given);
}

void Pipeline::parse(std::span<const std::span<Token>> sentences, Arena& arena) const {
  const Arena::Scope batch_scope(arena);
  size_t most_pieces = 0;
  for (const std::span<Token> tokens : sentences) {
    most_pieces += 1 + tokens.size() / ((description_.piece_length + 1) / 2);
  }
  BoundedList<Words> words(arena, sentences.size());
  BoundedList<Piece> pieces(arena, most_pieces);
  for (const std::span<Token> tokens : sentences) {
    words.push_back(words_of(tokens, arena));
    for (size_t first = 0, length = 0; first < tokens.size(); first += length) {
      length = next_piece(tokens.subspan(first), description_.piece_length);
      const ParserInput input(length == tokens.size()
                                  ? words.items().back()
                                  : words_of(tokens.subspan(first, length), arena),
                              arena);
      pieces.push_back({tokens, first, input, pruner_.prune(input, pruner_weights_, {}, arena)});
    }
  }

  int32_t root = 0;
  for (const Piece& piece : pieces.items()) {
    const Arena::Scope scope(arena);
    if (piece.first == 0) root = 0;
    piece.attach(parser_.parse(piece.input, piece.candidates, parser_weights_, arena), root);
  }

  if (!description_.has(Stage::kLabeller)) return;
  for (size_t i = 0; i < sentences.size(); ++i) {
    labeller_.label(words.items()[i], sentences[i], labeller_weights_, arena);
  }
}

}  // namespace arcmix
