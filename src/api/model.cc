#include "arcmix/model.h"

#include "api/get.h"
#include "api/loaded_model.h"
#include "io/text/document_writer.h"

namespace arcmix {
namespace {

Sentence bare_sentence(const Doc::Entry& split, size_t number) {
  Sentence sentence;
  for (const TextToken& token : split.text->tokens) {
    for (uint32_t i = 0; i < token.words; ++i) {
      sentence.words.push_back({.form = std::string(split.text->words[sentence.words.size()]),
                                .start = token.start,
                                .end = token.end});
    }
  }
  append_opening(*split.text, "", sentence.source);
  append_text_comments(split, sentence.source += fmt::format("{}\n", number));
  append_words(split, false, sentence.source);
  sentence.source.pop_back();  // The blank line after it.
  return sentence;
}

}  // namespace

Model::Model(std::shared_ptr<const LoadedModel> state) : state_(std::move(state)) {}

Model Model::load(const std::string& path, const std::string& exceptions) {
  File file = File::open(find_model(path));
  if (!exceptions.empty()) file = with_exceptions(file, exceptions);
  return Model(std::make_shared<const LoadedModel>(file));
}

Model Model::from_bytes(std::string_view bytes, const std::string& name) {
  return Model(std::make_shared<const LoadedModel>(file_in_memory(bytes, name)));
}

bool Model::can_tokenise() const { return state_->pipeline().splitter() != nullptr; }

bool Model::can_tag() const { return state_->pipeline().spec().tags(); }

bool Model::can_lemmatise() const { return state_->pipeline().spec().has("lemmatiser"); }

bool Model::can_parse() const { return state_->pipeline().spec().parses(); }

bool Model::has_confidence() const { return state_->pipeline().spec().is_calibrated(); }

std::vector<Sentence> Model::tokenise(std::string_view text, TextLayout layout) const {
  ScriptCheck script = state_->script_check("<text>");
  script.add(text);
  script.finish();
  std::vector<Sentence> sentences;
  state_->annotate({.parse = false, .only_split = true}, {&text, 1},
                   layout == TextLayout::kLines ? RawText::kLines : RawText::kParagraphs,
                   [&](const Doc& doc, std::span<const size_t> /*texts*/) {
                     for (const Doc::Entry& split : doc.sentences()) {
                       sentences.push_back(bare_sentence(split, sentences.size() + 1));
                     }
                   });
  return sentences;
}

std::vector<std::string> Model::parse(Sentence& sentence) const {
  return parse_all({&sentence, 1});
}

std::vector<std::string> Model::parse_all(std::span<Sentence> sentences,
                                          const ParseOptions& options) const {
  ScriptCheck script = state_->script_check("<sentences>");
  std::vector<std::string> warnings = state_->annotate(
      {.retag = options.retag, .keep_arcs = options.keep_arcs, .confidence = options.confidence},
      sentences, {}, &script);
  std::ranges::transform(warnings, warnings.begin(), without_marks);
  return warnings;
}

Sentence Model::parse_words(const std::vector<std::string>& forms) const {
  Sentence sentence;
  for (const std::string& form : forms) sentence.words.push_back({form});
  parse(sentence);
  return sentence;
}

void Model::tag(Sentence& sentence) const {
  ScriptCheck script = state_->script_check("<sentence>");
  state_->annotate({.parse = false, .retag = true}, {&sentence, 1}, {}, &script);
}

}  // namespace arcmix
