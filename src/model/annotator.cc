#include "model/annotator.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace arcmix {
namespace {

/// Says whether the tags are to be written.
bool tag(const Pipeline& pipeline, bool retag, std::span<Token> tokens, Arena& arena) {
  if (tokens.empty() || !pipeline.description().has(Stage::kTagger)) return false;
  const ColumnSet columns = pipeline.description().scheme.columns;
  const bool write = retag || std::ranges::any_of(tokens, [&](const Token& token) {
                       return (columns[kUposColumn] && token.upos.empty()) ||
                              (columns[kXposColumn] && token.xpos.empty());
                     });
  // Input with tags but no features gets them for the parser's sake; its columns stay untouched.
  const bool lacks_feats =
      columns[kFeatsColumn] &&
      std::ranges::all_of(tokens, [](const Token& token) { return token.feats.empty(); });
  if (write || lacks_feats) pipeline.tag(tokens, !retag, arena);
  return write;
}

/// Each thread in turn reads a batch, annotates it alone, and hands in its text. Whoever hands in
/// the batch that is due writes all that are ready.
class Stream {
 public:
  Stream(const Pipeline& pipeline, Task task, TextReader& reader, unsigned threads,
         const TextSink& write, const TextSink& warn)
      : pipeline_(pipeline),
        task_(task),
        reader_(reader),
        write_(write),
        warn_(warn),
        columns_(pipeline.description()),
        finished_(size_t{4} * threads) {}

  void work() noexcept {
    try {
      Arena arena;
      Batch batch;
      while (read(batch)) {
        const Arena::Scope scope(arena);
        BoundedList<std::span<Token>> sentences(arena, batch.size);
        for (size_t i = 0; i < batch.size; ++i) sentences.push_back(batch.sentences[i].tokens);
        const std::span<const Rewrite> rewrites =
            annotate(pipeline_, task_, sentences.items(), arena);
        for (size_t i = 0; i < batch.size; ++i)
          write_back(batch.sentences[i], rewrites[i], batch.text);
        hand_in(batch);
      }
    } catch (...) {
      const std::lock_guard lock(output_mutex_);
      if (!output_error_) output_error_ = std::current_exception();
      room_.notify_all();
    }
  }

  void rethrow_error() const {
    if (output_error_) std::rethrow_exception(output_error_);
    if (input_error_) std::rethrow_exception(input_error_);
  }

 private:
  /// Some 3,000 words: enough for each stage to warm the cache, and few enough to stay in it.
  static constexpr size_t kBatchBytes = size_t{1} << 18;

  struct Batch {
    size_t number = 0;
    std::vector<TextSentence> sentences;
    size_t size = 0;
    std::string text;
  };

  struct Slot {
    bool ready = false;
    std::string text;
  };

  bool read(Batch& batch) {
    const std::lock_guard lock(input_mutex_);
    batch.size = 0;
    if (!wait_for_room()) return false;
    // A fault ends the input, but the sentences before it are still written.
    try {
      for (size_t bytes = 0; !input_ended_ && bytes < kBatchBytes; ++batch.size) {
        if (batch.size > 0 && !reader_.has_ready()) break;
        if (batch.size == batch.sentences.size()) batch.sentences.emplace_back();
        input_ended_ = !read_sentence(batch.sentences[batch.size]);
        if (input_ended_) break;
        bytes += batch.sentences[batch.size].text.size() +
                 batch.sentences[batch.size].tokens.size() * sizeof(Token) / 2;
      }
    } catch (...) {
      input_error_ = std::current_exception();
      input_ended_ = true;
    }
    if (batch.size > 0) batch.number = batches_read_++;
    return batch.size > 0;
  }

  bool read_sentence(TextSentence& sentence) {
    // Reused memory would otherwise come to hold the longest sentence in every place of a batch.
    if (sentence.text.capacity() > kBatchBytes / 32) sentence = TextSentence();
    if (!reader_.next(sentence)) return false;
    offer_single_tag(pipeline_.description().scheme, sentence.format, sentence.tokens);
    if (task_.retag || sentence.tokens.empty()) return true;
    if (sentence.file != file_) history_ = {};
    file_ = sentence.file;
    const auto place = [&] { return sentence.place(sentence.tokens[0].line); };
    for (const std::string& warning : columns_.check(sentence.tokens, history_, place))
      warn_(warning);
    return true;
  }

  bool wait_for_room() {
    std::unique_lock lock(output_mutex_);
    room_.wait(
        lock, [&] { return output_error_ || batches_read_ < batches_written_ + finished_.size(); });
    return !output_error_;
  }

  void hand_in(Batch& batch) {
    const std::lock_guard lock(output_mutex_);
    Slot& slot = finished_[batch.number % finished_.size()];
    slot.text.swap(batch.text);
    slot.ready = true;
    for (; !output_error_; ++batches_written_) {
      Slot& due = finished_[batches_written_ % finished_.size()];
      if (!std::exchange(due.ready, false)) break;
      write_(due.text);
      due.text.clear();
    }
    room_.notify_all();
  }

  const Pipeline& pipeline_;
  Task task_;

  std::mutex input_mutex_;
  TextReader& reader_;
  const TextSink& write_;
  const TextSink& warn_;
  ColumnCheck columns_;
  ColumnCheck::History history_;
  std::string file_;
  size_t batches_read_ = 0;
  bool input_ended_ = false;
  std::exception_ptr input_error_;

  std::mutex output_mutex_;
  std::condition_variable room_;
  std::vector<Slot> finished_;
  size_t batches_written_ = 0;
  std::exception_ptr output_error_;
};

}  // namespace

void require_stages(const Description& model, Task task, std::string_view name) {
  if (task.parse && !model.has(Stage::kParser)) {
    fail("{}: this model only tags; use `arcmix tag`, or train with --tagger, not --tagger-only",
         name);
  }
  if ((!task.parse || task.retag) && !model.has(Stage::kTagger)) {
    fail("{}: this model has no tagger; train one with `arcmix train --tagger`", name);
  }
}

bool takes_single_tag_as_upos(const Scheme& scheme, Format format) {
  const bool single = column_plan(format).upos == ColumnPlan::kNone;
  return single && scheme.columns[kUposColumn] && !scheme.columns[kXposColumn];
}

void offer_single_tag(const Scheme& scheme, Format format, std::span<Token> tokens) {
  if (!takes_single_tag_as_upos(scheme, format)) return;
  for (Token& token : tokens) {
    if (token.upos.empty()) std::swap(token.upos, token.xpos);
  }
}

std::span<Rewrite> annotate(const Pipeline& pipeline, Task task,
                            std::span<const std::span<Token>> sentences, Arena& arena) {
  BoundedList<Rewrite> rewrites(arena, sentences.size());
  for (const std::span<Token> tokens : sentences) {
    rewrites.push_back({tag(pipeline, task.retag, tokens, arena), task.parse});
  }
  if (task.parse) pipeline.parse(sentences, arena);
  return rewrites.items();
}

void annotate_stream(const Pipeline& pipeline, Task task, TextReader& reader, unsigned threads,
                     const TextSink& write, const TextSink& warn) {
  Stream stream(pipeline, task, reader, threads, write, warn);
  {
    std::vector<std::jthread> helpers;
    for (unsigned i = 1; i < threads; ++i) helpers.emplace_back([&] { stream.work(); });
    stream.work();
  }
  stream.rethrow_error();
}

}  // namespace arcmix
