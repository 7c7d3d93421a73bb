// Any text that is accepted keeps the rules for raw text, and can be tagged and lemmatised.
#include "../support/raw_text.h"

#include "io/files/text_or_table.h"
#include "input.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace arcmix;
  static Arena arena;
  const Pipeline& model = mixed_model();
  const std::string_view text = as_text(data, size);
  return allow_refusal([&] {
    LineReader lines(TextInMemory{"in", text});
    content_of(lines);
    const RawText kind = size % 4 == 0 ? RawText::kLines : RawText::kParagraphs;
    if (const std::string rule = broken_rule(text, model, kind); !rule.empty()) {
      throw std::logic_error(rule);
    }
    for (TextSentence& sentence : split_text(text, model, kind)) {
      const Arena::Scope scope(arena);
      model.annotate({.parse = false, .retag = true}, std::array{std::span(sentence.tokens)},
                     arena);
      for (const Row& word : sentence.tokens) {
        if (word.lemma.empty()) throw std::logic_error("a lemma is empty");
      }
    }
  });
}
