#include "model/annotator.h"

#include "io/tables/one_layout.h"
#include "model/column_check.h"
#include "model/model_input.h"
#include "model/ordered_stream.h"

namespace arcmix {
namespace {

/// The sentences of a batch that belong to one document.
struct Segment {
  size_t document;
  size_t sentences = 0;
  Documents::Amount amount{};
  size_t text_bytes = 0;
  bool is_last = false;
  std::exception_ptr fault{};
};

/// A thread's sentences. Their memory is reused from batch to batch.
struct alignas(kThreadSpacing) TextBatch {
  Vocabulary vocabulary;
  std::vector<TextSentence> sentences{};
  size_t size = 0;
  std::span<Segment> segments{};
};

/// Reads one document, and checks it for what the model relies on.
class DocumentReader {
 public:
  DocumentReader(TextReader reader, const ModelSpec& model, Task task, const ColumnCheck& columns)
      : reader_(std::move(reader)),
        model_(model),
        task_(task),
        columns_(columns),
        output_({.tags = task.retag, .tree = task.parse}, model.has("labeller")) {}

  bool next(TextSentence& sentence, Documents::Amount& amount, const Warn& warn) {
    const bool more = reader_.next(sentence);
    amount.bytes += reader_.bytes_read() - std::exchange(bytes_, reader_.bytes_read());
    if (!more || sentence.tokens.empty()) return more;
    output_.check(sentence);
    if (task_.confidence) require_place_for_confidence(sentence);
    amount.words += sentence.tokens.size();
    offer_tags(model_, task_, sentence.format, sentence.tokens);
    if (task_.retag) return true;
    if (sentence.file != file_) evidence_ = {};
    file_ = sentence.file;
    const auto place = [&] { return sentence.place(sentence.tokens[0].line); };
    for (const std::string& warning : columns_.check(sentence.tokens, evidence_, place)) {
      warn(warning);
    }
    return true;
  }

  bool has_ready() const { return reader_.has_ready(); }

 private:
  TextReader reader_;
  const ModelSpec& model_;
  Task task_;
  const ColumnCheck& columns_;
  ColumnCheck::Evidence evidence_;
  OneLayout output_;
  std::string file_;
  uint64_t bytes_ = 0;
};

/// The steps of the stream.
class Annotator {
 public:
  Annotator(const Pipeline& pipeline, Task task, Documents& documents, const Warn& warn)
      : pipeline_(pipeline),
        task_(task),
        documents_(documents),
        warn_(warn),
        columns_(pipeline.spec()) {}

  bool read(TextBatch& batch) {
    batch.size = 0;
    std::vector<Segment> segments;
    for (size_t bytes = 0; document_ < documents_.size() && bytes < kBatchBytes; ++document_) {
      Segment& segment = segments.emplace_back(Segment{document_});
      // A fault only ends the document, so that the sentences before it are still written.
      try {
        segment.is_last = read_segment(batch, segment, bytes);
      } catch (...) {
        segment.is_last = true;
        segment.fault = std::current_exception();
      }
      if (!segment.is_last) break;
      reader_.reset();
      bytes += kBatchBytes / kMostDocumentsInBatch;
    }
    if (segments.empty()) return false;
    const std::lock_guard lock(in_flight_mutex_);
    batch.segments = in_flight_.emplace_back(std::move(segments));
    return true;
  }

  void annotate(TextBatch& batch, std::string& text, Arena& arena) const {
    Doc doc(batch.vocabulary, arena);
    for (size_t i = 0; i < batch.size; ++i) doc.add(batch.sentences[i].tokens);
    pipeline_.annotate(task_, doc);
    size_t i = 0;
    for (Segment& segment : batch.segments) {
      const size_t start = text.size();
      for (const size_t end = i + segment.sentences; i < end; ++i) {
        const auto& [tokens, changed] = doc.sentences()[i];
        for (size_t word = 0; word < tokens.size(); ++word) {
          Row& row = batch.sentences[i].tokens[word];
          row = row_of(tokens[word], row.line);
        }
        write_back(batch.sentences[i], changed, text);
      }
      segment.text_bytes = text.size() - start;
    }
  }

  void write(std::string_view text) {
    std::unique_lock lock(in_flight_mutex_);
    const std::vector<Segment> segments = std::move(in_flight_.front());
    in_flight_.pop_front();
    lock.unlock();
    for (const Segment& segment : segments) {
      documents_.write(segment.document, text.substr(0, segment.text_bytes), segment.amount);
      text.remove_prefix(segment.text_bytes);
      if (segment.is_last) documents_.finish(segment.document, segment.fault);
    }
  }

 private:
  /// Some 3,000 words: enough for each stage to warm the cache, and few enough to stay in it.
  static constexpr size_t kBatchBytes = size_t{1} << 18;
  static constexpr size_t kMostDocumentsInBatch = 1024;

  /// True if it comes to the end of the document.
  bool read_segment(TextBatch& batch, Segment& segment, size_t& bytes) {
    if (!reader_) reader_.emplace(documents_.open(document_), pipeline_.spec(), task_, columns_);
    do {
      if (batch.size == batch.sentences.size()) batch.sentences.emplace_back();
      TextSentence& sentence = batch.sentences[batch.size];
      // Reused memory would otherwise come to hold the longest sentence in every place of a batch.
      if (sentence.text.capacity() > kBatchBytes / 32) sentence = TextSentence();
      if (!reader_->next(sentence, segment.amount, warn_)) return true;
      bytes += sentence.text.size() + sentence.tokens.size() * sizeof(Row) / 2;
      ++batch.size;
      ++segment.sentences;
    } while (bytes < kBatchBytes && reader_->has_ready());
    return false;
  }

  const Pipeline& pipeline_;
  Task task_;
  Documents& documents_;
  const Warn& warn_;
  ColumnCheck columns_;
  size_t document_ = 0;
  std::optional<DocumentReader> reader_;

  std::mutex in_flight_mutex_;
  std::deque<std::vector<Segment>> in_flight_;  // Of each batch that is read but not yet written.
};

class OneDocument : public Documents {
 public:
  OneDocument(TextReader& reader, const TextSink& write,
              const std::function<void(Amount)>& on_progress)
      : reader_(reader), write_(write), on_progress_(on_progress) {}

  size_t size() const override { return 1; }
  TextReader open(size_t /*document*/) override { return std::move(reader_); }

  void write(size_t /*document*/, std::string_view text, Amount amount) override {
    write_(text);
    if (on_progress_) on_progress_(amount);
  }

  void finish(size_t /*document*/, const std::exception_ptr& fault) override {
    if (fault) std::rethrow_exception(fault);
  }

 private:
  TextReader& reader_;
  const TextSink& write_;
  const std::function<void(Amount)>& on_progress_;
};

}  // namespace

void annotate_stream(const Pipeline& pipeline, Task task, TextReader& reader, unsigned threads,
                     const TextSink& write, const Warn& warn,
                     const std::function<void(Documents::Amount)>& on_progress) {
  OneDocument document(reader, write, on_progress);
  annotate_documents(pipeline, task, document, threads, warn);
}

void annotate_documents(const Pipeline& pipeline, Task task, Documents& documents, unsigned threads,
                        const Warn& warn) {
  ThreadPool pool(threads);
  Annotator annotator(pipeline, task, documents, warn);
  std::deque<TextBatch> batches;
  while (batches.size() < pool.size()) batches.push_back({pipeline.make_vocabulary()});
  run_in_order(pool, {[&](unsigned thread) { return annotator.read(batches[thread]); },
                      [&](Worker& worker, std::string& text) {
                        annotator.annotate(batches[worker.number], text, worker.arena);
                      },
                      [&](std::string_view text) { annotator.write(text); }});
}

}  // namespace arcmix
