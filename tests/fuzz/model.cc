// A model that loads must also run.
#include "../support/docs.h"
#include "input.h"
#include "model/column_check.h"
#include "model/pipeline.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace arcmix;
  static Arena arena;
  return allow_refusal([&] {
    const auto pipeline = Pipeline::load(sealed_file_with(as_text(data, size)));
    const ModelSpec& model = pipeline->spec();
    std::vector<Row> tokens(6, {"word", "", "NOUN", "NN", "Case=Nom", ""});
    ColumnCheck::Evidence evidence;
    ColumnCheck(model).check(tokens, evidence, [] { return "input"; });
    OwnDoc own(*pipeline);
    own.add(tokens);
    pipeline->annotate({model.parses(), model.tags()}, own.doc());
    if (pipeline->splitter() != nullptr)
      pipeline->splitter()->split("It's du 大海. Yes", true, arena);
  });
}
