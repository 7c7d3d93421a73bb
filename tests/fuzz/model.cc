// A model that loads must also run.
#include "input.h"
#include "model/annotator.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace arcmix;
  static Arena arena;
  return allow_refusal([&] {
    const auto pipeline = Pipeline::load(sealed_file_with(as_text(data, size)));
    const Description& model = pipeline->description();
    std::vector<Token> tokens(6, {"word", "", "NOUN", "NN", "Case=Nom", ""});
    ColumnCheck::History history;
    ColumnCheck(model).check(tokens, history, [] { return "input"; });
    annotate(*pipeline, {model.has(Stage::kParser), model.has(Stage::kTagger)},
             std::array{std::span<Token>(tokens)}, arena);
  });
}
