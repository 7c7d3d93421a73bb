#include "arcmix/model.h"

#include <sys/mman.h>

#include "api/interruption.h"
#include "api/probabilities.h"
#include "api/tokens.h"
#include "base/characters.h"
#include "io/tables/reader.h"
#include "doc/tree.h"
#include "model/column_check.h"
#include "model/model_input.h"
#include "model/pipeline.h"

namespace arcmix {
namespace {

/// Enough for each stage to warm the cache, and few enough to stay in it.
constexpr size_t kBatchWords = 3000;

Arena& thread_arena() {
  thread_local Arena arena;
  return arena;
}

/// Among several sentences, a message says which one is at fault.
std::vector<Row> checked_tokens(std::span<const Sentence> sentences, size_t index, Task task) {
  try {
    std::vector<Row> tokens = to_tokens(sentences[index]);
    const std::optional<TreeFault> fault =
        task.keep_arcs ? find_tree_fault(tokens, true, thread_arena()) : std::nullopt;
    if (fault) fail("word {}: {}", fault->word, fault->cause);
    return tokens;
  } catch (const Error& error) {
    if (sentences.size() == 1) throw;
    fail("sentence {}, {}", index + 1, error.what());
  }
}

void take_results(std::span<const Row> tokens, Rewrite rewrite, Sentence& sentence) {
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
}

}  // namespace

struct Model::State {
  explicit State(const File& file)
      : name(file.name()), pipeline(Pipeline::load(file)), columns(pipeline->spec()) {}

  std::vector<std::string> run(Task task, std::span<Sentence> sentences) const {
    const ModelSpec& model = pipeline->spec();
    require_stages(model, task, name);
    std::vector<std::string> warnings;
    ColumnCheck::Evidence evidence;
    for (size_t next = 0; next < sentences.size();) {
      const std::span<Sentence> rest = sentences.subspan(next);
      std::vector<std::vector<Row>> batch;
      for (size_t words = 0; words < kBatchWords && next < sentences.size(); ++next) {
        std::vector<Row>& tokens = batch.emplace_back(checked_tokens(sentences, next, task));
        words += tokens.size();
        offer_tags(model, task, sentences[next].source_format, tokens);
        if (task.retag) continue;
        std::ranges::move(columns.check(tokens, evidence, [] { return std::string("sentence"); }),
                          std::back_inserter(warnings));
      }
      annotate(task, batch, rest);
      Interruption::allow();
    }
    return warnings;
  }

  void annotate(Task task, std::span<std::vector<Row>> batch, std::span<Sentence> sentences) const {
    Arena& arena = thread_arena();
    const Arena::Scope scope(arena);
    Vocabulary vocabulary = pipeline->make_vocabulary();
    Doc doc(vocabulary, arena);
    for (const std::vector<Row>& rows : batch) doc.add(rows);
    pipeline->annotate(task, doc);
    for (size_t i = 0; i < batch.size(); ++i) {
      const auto& [tokens, changed] = doc.sentences()[i];
      take_results(rows_of(tokens, arena), changed, sentences[i]);
      if (task.parse) set_probabilities(changed.confidence, sentences[i]);
      if (task.parse && !changed.keeps_enhanced) forget_old_tree(sentences[i]);
    }
  }

  std::string name;
  std::unique_ptr<const Pipeline> pipeline;
  ColumnCheck columns;
};

Model::Model(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Model Model::load(const std::string& path) {
  return Model(std::make_shared<const State>(File::open(path)));
}

Model Model::from_bytes(std::string_view bytes, const std::string& name) {
  const File file(memfd_create("arcmix-model", MFD_CLOEXEC), name);
  if (!file.is_open()) fail_system(name, "load");
  file.write_at(0, bytes.data(), bytes.size());
  return Model(std::make_shared<const State>(file));
}

bool Model::can_tokenise() const { return state_->pipeline->splitter() != nullptr; }

bool Model::can_tag() const { return state_->pipeline->spec().tags(); }

bool Model::can_lemmatise() const { return state_->pipeline->spec().has("lemmatiser"); }

bool Model::can_parse() const { return state_->pipeline->spec().parses(); }

bool Model::has_confidence() const { return state_->pipeline->spec().is_calibrated(); }

std::vector<Sentence> Model::tokenise(std::string_view text, TextLayout layout) const {
  if (!can_tokenise()) {
    fail(
        "{}: this model has no tokeniser, which raw text needs; train one with `arcmix train "
        "--raw-text`, or split the text into words and use parse_words",
        state_->name);
  }
  // Tokens hold all that is visible, so the next place that has a token's form is its own.
  std::string_view rest = text;
  uint64_t characters = 0;
  const LocateToken locate = [&](const SurfaceToken& token) {
    const size_t gap = rest.find(token.form);
    const uint64_t start = characters + count_characters(rest.substr(0, gap));
    characters = start + count_characters(token.form);
    rest = rest.substr(gap).substr(token.form.size());
    return CharacterRange{start, characters};
  };
  TextReader reader(LineReader(TextInMemory{"<text>", text}),
                    {.given = layout == TextLayout::kLines ? RawText::kLines : RawText::kParagraphs,
                     .splitter = state_->pipeline->splitter()});
  std::vector<Sentence> sentences;
  for (TextSentence lines; reader.next_with_words(lines);) {
    Interruption::allow();
    set_offsets(lines, locate, sentences.emplace_back(to_sentence(lines)));
  }
  return sentences;
}

std::vector<std::string> Model::parse(Sentence& sentence) const {
  return parse_all({&sentence, 1});
}

std::vector<std::string> Model::parse_all(std::span<Sentence> sentences,
                                          const ParseOptions& options) const {
  return state_->run(
      {.retag = options.retag, .keep_arcs = options.keep_arcs, .confidence = options.confidence},
      sentences);
}

Sentence Model::parse_words(const std::vector<std::string>& forms) const {
  Sentence sentence;
  for (const std::string& form : forms) sentence.words.push_back({form});
  parse(sentence);
  return sentence;
}

void Model::tag(Sentence& sentence) const {
  state_->run({.parse = false, .retag = true}, {&sentence, 1});
}

}  // namespace arcmix
