#include "arcmix/model.h"

#include "api/tokens.h"
#include "pipeline/column_check.h"
#include "pipeline/model_input.h"
#include "pipeline/pipeline.h"

namespace arcmix {

struct Model::State {
  explicit State(const std::string& file)
      : path(file), pipeline(Pipeline::load(File::open(file))), columns(pipeline->spec()) {}

  std::vector<std::string> run(Task task, Sentence& sentence) const {
    thread_local Arena arena;
    const ModelSpec& model = pipeline->spec();
    require_stages(model, task, path);
    std::vector<Token> tokens = to_tokens(sentence);
    offer_tags(model, task, sentence.source_format, tokens);
    std::vector<std::string> warnings;
    if (!task.retag) {
      ColumnCheck::Evidence evidence;
      warnings = columns.check(tokens, evidence, [] { return std::string("sentence"); });
    }
    const Arena::Scope scope(arena);
    const Rewrite rewrite = pipeline->annotate(task, std::array{std::span(tokens)}, arena).front();
    for (size_t i = 0; i < tokens.size(); ++i) {
      Word result = to_word(tokens[i]);
      Word& word = sentence.words[i];
      word.head = result.head;
      word.label = std::move(result.label);
      if (rewrite.lemmas) word.lemma = std::move(result.lemma);
      if (!rewrite.tags) continue;
      word.upos = std::move(result.upos);
      word.xpos = std::move(result.xpos);
      word.feats = std::move(result.feats);
    }
    return warnings;
  }

  std::string path;
  std::unique_ptr<const Pipeline> pipeline;
  ColumnCheck columns;
};

Model::Model(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Model Model::load(const std::string& path) { return Model(std::make_shared<const State>(path)); }

bool Model::can_tag() const { return state_->pipeline->spec().tags(); }

bool Model::can_parse() const { return state_->pipeline->spec().parses(); }

std::vector<std::string> Model::parse(Sentence& sentence) const {
  return state_->run({.parse = true, .retag = false}, sentence);
}

Sentence Model::parse_words(const std::vector<std::string>& forms) const {
  Sentence sentence;
  for (const std::string& form : forms) sentence.words.push_back({form});
  parse(sentence);
  return sentence;
}

void Model::tag(Sentence& sentence) const {
  state_->run({.parse = false, .retag = true}, sentence);
}

}  // namespace arcmix
