#include "pipeline/annotator.h"

#include "pipeline/ordered_stream.h"

namespace arcmix {
namespace {

/// A thread's sentences. Their memory is reused from batch to batch.
struct alignas(kThreadSpacing) TextBatch {
  std::vector<TextSentence> sentences;
  size_t size = 0;
};

/// Reads the input in batches, and checks it for what the model relies on.
class BatchReader {
 public:
  BatchReader(const ModelSpec& model, Task task, TextReader& reader, const TextSink& warn)
      : model_(model), task_(task), reader_(reader), warn_(warn), columns_(model) {}

  /// False at the end. A fault ends the input, so that the sentences before it are still written.
  bool read(TextBatch& batch) {
    batch.size = 0;
    try {
      for (size_t bytes = 0; !ended_ && bytes < kBatchBytes; ++batch.size) {
        if (batch.size > 0 && !reader_.has_ready()) break;
        if (batch.size == batch.sentences.size()) batch.sentences.emplace_back();
        TextSentence& sentence = batch.sentences[batch.size];
        ended_ = !read_sentence(sentence);
        if (ended_) break;
        bytes += sentence.text.size() + sentence.tokens.size() * sizeof(Token) / 2;
      }
    } catch (...) {
      fault_ = std::current_exception();
      ended_ = true;
    }
    return batch.size > 0;
  }

  void throw_any_fault() const {
    if (fault_) std::rethrow_exception(fault_);
  }

 private:
  /// Some 3,000 words: enough for each stage to warm the cache, and few enough to stay in it.
  static constexpr size_t kBatchBytes = size_t{1} << 18;

  bool read_sentence(TextSentence& sentence) {
    // Reused memory would otherwise come to hold the longest sentence in every place of a batch.
    if (sentence.text.capacity() > kBatchBytes / 32) sentence = TextSentence();
    if (!reader_.next(sentence)) return false;
    offer_single_tag(model_.schema, sentence.format, sentence.tokens);
    if (task_.retag || sentence.tokens.empty()) return true;
    if (sentence.file != file_) evidence_ = {};
    file_ = sentence.file;
    const auto place = [&] { return sentence.place(sentence.tokens[0].line); };
    for (const std::string& warning : columns_.check(sentence.tokens, evidence_, place)) {
      warn_(warning);
    }
    return true;
  }

  const ModelSpec& model_;
  Task task_;
  TextReader& reader_;
  const TextSink& warn_;
  ColumnCheck columns_;
  ColumnCheck::Evidence evidence_;
  std::string file_;
  bool ended_ = false;
  std::exception_ptr fault_;
};

void annotate_batch(const Pipeline& pipeline, Task task, TextBatch& batch, std::string& text,
                    Arena& arena) {
  BoundedList<std::span<Token>> sentences(arena, batch.size);
  for (size_t i = 0; i < batch.size; ++i) sentences.push_back(batch.sentences[i].tokens);
  const std::span<const Rewrite> rewrites = pipeline.annotate(task, sentences.items(), arena);
  for (size_t i = 0; i < batch.size; ++i) write_back(batch.sentences[i], rewrites[i], text);
}

}  // namespace

void require_stages(const ModelSpec& model, Task task, std::string_view name) {
  if (task.parse && !model.parses()) {
    fail("{}: this model only tags; use `arcmix tag`, or train with --tagger, not --tagger-only",
         name);
  }
  if ((!task.parse || task.retag) && !model.tags()) {
    fail("{}: this model has no tagger; train one with `arcmix train --tagger`", name);
  }
}

bool takes_single_tag_as_upos(const TagSchema& schema, Format format) {
  const bool single = column_plan(format).upos == ColumnPlan::kNone;
  return single && schema.columns[kUposColumn] && !schema.columns[kXposColumn];
}

void offer_single_tag(const TagSchema& schema, Format format, std::span<Token> tokens) {
  if (!takes_single_tag_as_upos(schema, format)) return;
  for (Token& token : tokens) {
    if (token.upos.empty()) std::swap(token.upos, token.xpos);
  }
}

void annotate_stream(const Pipeline& pipeline, Task task, TextReader& reader, unsigned threads,
                     const TextSink& write, const TextSink& warn) {
  ThreadPool pool(threads);
  BatchReader input(pipeline.spec(), task, reader, warn);
  std::vector<TextBatch> batches(pool.size());
  run_in_order(pool, {[&](unsigned thread) { return input.read(batches[thread]); },
                      [&](Worker& worker, std::string& text) {
                        annotate_batch(pipeline, task, batches[worker.number], text, worker.arena);
                      },
                      write});
  input.throw_any_fault();
}

}  // namespace arcmix
