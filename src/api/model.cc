#include "arcmix/model.h"

#include "api/probabilities.h"
#include "api/tokens.h"
#include "corpus/tree.h"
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
    if (task.keep_arcs) {
      const std::optional<TreeFault> fault = find_tree_fault(tokens, true, arena);
      if (fault) fail("word {}: {}", fault->word, fault->cause);
    }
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
    if (task.parse) set_probabilities(rewrite.confidence, sentence);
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

bool Model::has_confidence() const { return state_->pipeline->spec().is_calibrated(); }

std::vector<std::string> Model::parse(Sentence& sentence) const {
  return state_->run({.parse = true, .retag = false}, sentence);
}

std::vector<std::string> Model::parse_all(std::span<Sentence> sentences,
                                          const ParseOptions& options) const {
  const Task task{.keep_arcs = options.keep_arcs, .confidence = options.confidence};
  std::vector<std::string> warnings;
  for (Sentence& sentence : sentences) {
    for (std::string& warning : state_->run(task, sentence)) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(std::move(warning));
    }
  }
  return warnings;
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
