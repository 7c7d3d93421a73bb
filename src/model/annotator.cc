#include "model/annotator.h"

#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "io/tables/converter.h"
#include "io/tables/writer.h"
#include "io/text/document_writer.h"
#include "model/column_check.h"

namespace arcmix {
namespace {

/// Whoever hands in the batch that is due writes all that are ready.
class OrderedStream {
 public:
  OrderedStream(const StreamSteps& steps, unsigned threads)
      : steps_(steps), finished_(kBatchesPerThread * threads) {}

  void serve(Worker& worker) {
    try {
      std::string text;
      for (;;) {
        const Arena::Scope scope(worker.arena);
        const std::optional<size_t> number = read(worker);
        if (!number) return;
        steps_.work(worker, text);
        hand_in(*number, text);
      }
    } catch (...) {
      const std::lock_guard lock(output_mutex_);
      failed_ = true;
      room_.notify_all();
      throw;
    }
  }

 private:
  static constexpr size_t kBatchesPerThread = 4;

  struct Slot {
    bool ready = false;
    std::string text;
  };

  std::optional<size_t> read(Worker& worker) {
    const std::lock_guard lock(input_mutex_);
    if (!wait_for_room() || !steps_.read(worker)) return std::nullopt;
    return batches_read_++;
  }

  bool wait_for_room() {
    std::unique_lock lock(output_mutex_);
    room_.wait(lock,
               [&] { return failed_ || batches_read_ < batches_written_ + finished_.size(); });
    return !failed_;
  }

  void hand_in(size_t number, std::string& text) {
    const std::lock_guard lock(output_mutex_);
    Slot& slot = finished_[number % finished_.size()];
    slot.text.swap(text);
    slot.ready = true;
    for (; !failed_; ++batches_written_) {
      Slot& due = finished_[batches_written_ % finished_.size()];
      if (!std::exchange(due.ready, false)) break;
      steps_.write(due.text);
      due.text.clear();
    }
    room_.notify_all();
  }

  const StreamSteps& steps_;

  std::mutex input_mutex_;
  size_t batches_read_ = 0;

  std::mutex output_mutex_;
  std::condition_variable room_;
  std::vector<Slot> finished_;
  size_t batches_written_ = 0;
  bool failed_ = false;
};

/// The draft of a sentence, or the start of a document, or both.
struct Piece {
  std::optional<DocumentHead> document;
  bool is_sentence;
  bool starts_paragraph;
  size_t bytes;
};

/// The part of a batch that belongs to one document.
struct Segment {
  size_t document;
  Documents::Amount amount{};
  std::vector<Piece> pieces{};
  // From the reader's options.
  Target target = Target::kTable;
  std::string id_prefix{};
  bool offsets = false;
  bool joins = false;
  bool is_last = false;
  std::exception_ptr fault{};
};

/// A sentence of a table, a row, or a paragraph of raw text and later each of its sentences.
struct Item {
  size_t segment;
  TextSentence* table = nullptr;
  Paragraph paragraph{};
  const SplitSentence* split = nullptr;
  bool starts_file = false;
  /// For a row, and for the first paragraph of any text.
  std::shared_ptr<const DocumentHead> document{};
};

/// What one thread has read. Its memory is reused from batch to batch.
struct alignas(kThreadSpacing) TextBatch {
  Vocabulary vocabulary;
  std::deque<TextSentence> tables{};
  size_t tables_used = 0;
  std::vector<Item> items{};
  std::vector<Item> sentences{};
  std::span<Segment> segments{};
};

/// Reads one document, and checks it for what the model relies on.
class DocumentReader {
 public:
  DocumentReader(SourceReader reader, const KnownLetters& letters, Task task,
                 const ColumnCheck& columns)
      : reader_(std::move(reader)),
        letters_(letters),
        task_(task),
        columns_(columns),
        output_({.tags = task.retag, .tree = task.parse}, letters.spec().has("labeller")) {}

  /// A table's sentence goes into `sentence`. False at the end.
  bool next(Item& item, TextSentence& sentence, Segment& segment, const Warn& warn, Arena& arena) {
    const SourceReader::Found found = reader_.next(sentence, item.paragraph, arena);
    segment.amount.bytes += reader_.bytes_read() - std::exchange(bytes_, reader_.bytes_read());
    if (found == SourceReader::Found::kEnd) {
      if (script_) script_->finish();
      return false;
    }
    const bool is_row = found == SourceReader::Found::kRow;
    if (found == SourceReader::Found::kSentence) item.table = &sentence;
    if (item.table != nullptr && sentence.tokens.empty()) return true;
    if (is_row || item.paragraph.starts_document)
      item.document = std::make_shared<DocumentHead>(reader_.document());
    if (is_row) return true;
    item.starts_file = !script_ || file_ != reader_.files_opened();
    if (item.starts_file) start_file(sentence.file);
    if (options().target == Target::kTable) output_.check(sentence);
    if (item.table != nullptr) {
      check(sentence, warn);
    } else if (!options().tables.given.rows || item.paragraph.starts_document) {
      script_->add(item.paragraph.text);
    }
    return true;
  }

  bool has_ready() const { return reader_.has_ready(); }
  bool joins() const { return reader_.has_several_files(); }
  const SourceReader::Options& options() const { return reader_.options(); }

 private:
  void start_file(const std::string& name) {
    if (script_) script_->finish();
    script_.emplace(letters_, name);
    evidence_ = {};
    file_ = reader_.files_opened();
  }

  void check(TextSentence& sentence, const Warn& warn) {
    script_->add(sentence.tokens, task_.retag);
    if (task_.confidence) require_place_for_confidence(sentence);
    if (task_.retag) return;
    offer_tags(letters_.spec(), sentence.format, sentence.tokens);
    const auto place = [&] { return sentence.place(sentence.tokens[0].line); };
    std::ranges::for_each(columns_.check(sentence.tokens, evidence_, place), warn);
  }

  SourceReader reader_;
  const KnownLetters& letters_;
  Task task_;
  const ColumnCheck& columns_;
  ColumnCheck::Evidence evidence_;
  OneLayout output_;
  std::optional<ScriptCheck> script_;
  size_t file_ = 0;
  uint64_t bytes_ = 0;
};

Piece draft_table(const Item& item, const Doc::Entry& sentence, Target target, std::string& text) {
  for (size_t word = 0; word < sentence.tokens.size(); ++word) {
    Row& row = item.table->tokens[word];
    row = row_of(sentence.tokens[word], row.line);
  }
  if (target == Target::kTable) {
    write_back(*item.table, sentence.changed, text);
    return {item.starts_file ? std::optional(DocumentHead()) : std::nullopt, true, false, 0};
  }
  if (sentence.tokens.empty()) return {std::nullopt, false, false, 0};
  draft_records(*item.table, target, text);
  Opening opening = opening_of(*item.table, item.starts_file);
  return {std::move(opening.document), true, opening.starts_paragraph, 0};
}

Piece draft_text(const Item& item, const Doc::Entry& sentence, const Segment& segment,
                 std::string& text) {
  if (item.split == nullptr) return {*item.document, false, false, 0};
  const bool opens = item.split->starts_document;
  const bool is_in_row = opens && !item.document->fields.empty();
  if (segment.target == Target::kTable) {
    append_opening(*item.split,
                   !opens      ? ""
                   : is_in_row ? on_one_line(item.document->id)
                               : item.document->id,
                   text);
    append_text_comments(sentence, (text += kPlaceForNumbers) += '\n');
    append_words(sentence, segment.offsets, text);
  } else {
    draft_records(sentence, segment.target, text);
  }
  return {opens && !is_in_row ? std::optional(*item.document) : std::nullopt, true,
          item.split->starts_paragraph, 0};
}

void draft(const Item& item, const Doc::Entry& sentence, Segment& segment, std::string& text) {
  const size_t start = text.size();
  segment.pieces.push_back(item.table != nullptr ? draft_table(item, sentence, segment.target, text)
                                                 : draft_text(item, sentence, segment, text));
  segment.pieces.back().bytes = text.size() - start;
  segment.amount.words += sentence.tokens.size();
}

/// The steps of the stream.
class Annotator {
 public:
  Annotator(const Pipeline& pipeline, Task task, Documents& documents, const Warn& warn)
      : pipeline_(pipeline),
        task_(task),
        documents_(documents),
        warn_(warn),
        columns_(pipeline.spec()),
        letters_(pipeline) {}

  bool read(TextBatch& batch, Arena& arena) {
    batch.items.clear();
    batch.tables_used = 0;
    std::vector<Segment> segments;
    for (size_t bytes = 0; document_ < documents_.size() && bytes < kBatchBytes; ++document_) {
      Segment& segment = segments.emplace_back(Segment{document_});
      // A fault only ends the document, so that the sentences before it are still written.
      try {
        segment.is_last = read_segment(batch, segments, bytes, arena);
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
    batch.sentences.clear();
    for (const Item& item : batch.items) {
      if (item.paragraph.text.empty()) {
        batch.sentences.push_back(item);
        continue;
      }
      for (const SplitSentence& split : item.paragraph.sentences(*pipeline_.splitter(), arena)) {
        batch.sentences.emplace_back(item).split = &split;
      }
    }
    // One long paragraph may hold the words of several Docs.
    for (std::span<const Item> rest = batch.sentences; !rest.empty();) {
      const Arena::Scope scope(arena);
      Doc doc(batch.vocabulary, arena);
      for (size_t words = 0; doc.sentences().size() < rest.size() && words < kMostWordsInDoc;) {
        const Item& item = rest[doc.sentences().size()];
        const std::span<const Row> rows =
            item.table != nullptr ? item.table->tokens : std::span<const Row>();
        words += (item.split != nullptr ? doc.add(*item.split) : doc.add(rows)).size();
      }
      pipeline_.annotate(task_, doc);
      for (Doc::Entry& sentence : doc.sentences()) {
        if (task_.keep_arcs && task_.confidence && rest[0].table != nullptr) {
          keep_doubts(read_word_probabilities(*rest[0].table), sentence.changed.confidence, arena);
        }
        draft(rest[0], sentence, batch.segments[rest[0].segment], text);
        rest = rest.subspan(1);
      }
    }
  }

  void write(std::string_view text) {
    std::unique_lock lock(in_flight_mutex_);
    const std::vector<Segment> segments = std::move(in_flight_.front());
    in_flight_.pop_front();
    lock.unlock();
    for (const Segment& segment : segments) {
      if (!writer_) writer_.emplace(segment.target, segment.id_prefix, segment.joins);
      DocumentWriter& writer = *writer_;
      finished_.clear();
      for (const Piece& piece : segment.pieces) {
        if (piece.document) writer.open_document(*piece.document, finished_);
        if (piece.is_sentence)
          writer.add_sentence(text.substr(0, piece.bytes), piece.starts_paragraph, finished_);
        text.remove_prefix(piece.bytes);
      }
      if (segment.is_last) {
        writer.finish(finished_);
        writer_.reset();
      }
      documents_.write(segment.document, finished_, segment.amount);
      if (segment.is_last) documents_.finish(segment.document, segment.fault);
    }
  }

 private:
  /// Of memory, for a word and for a batch.
  static constexpr size_t kBytesPerWord = 88;
  static constexpr size_t kBatchBytes = kBytesPerWord * Doc::kUsualWords;
  static constexpr size_t kBytesPerTextByte = 16;
  static constexpr size_t kMostWordsInDoc = Doc::kUsualWords * 3 / 2;
  static constexpr size_t kMostDocumentsInBatch = 1024;

  /// Reads the last of `segments`. True if it comes to the end of the document.
  bool read_segment(TextBatch& batch, std::span<Segment> segments, size_t& bytes, Arena& arena) {
    if (!reader_) reader_.emplace(documents_.open(document_), letters_, task_, columns_);
    const SourceReader::Options& options = reader_->options();
    segments.back().target = options.target;
    segments.back().id_prefix = options.tables.id_prefix;
    segments.back().offsets = options.offsets;
    segments.back().joins = reader_->joins();
    do {
      if (batch.tables_used == batch.tables.size()) batch.tables.emplace_back();
      TextSentence& sentence = batch.tables[batch.tables_used];
      // Reused memory would otherwise come to hold the longest sentence in every place of a batch.
      if (sentence.text.capacity() > kBatchBytes / 128) sentence = TextSentence();
      Item item{segments.size() - 1};
      if (!reader_->next(item, sentence, segments.back(), warn_, arena)) return true;
      bytes += sentence.text.size() + sentence.tokens.size() * sizeof(Row) / 2 +
               kBytesPerTextByte * item.paragraph.text.size() +
               (item.document ? sizeof(Item) + item.document->fields.size() : 0);
      batch.tables_used += item.table != nullptr ? 1 : 0;
      batch.items.push_back(item);
    } while (bytes < kBatchBytes && reader_->has_ready());
    return false;
  }

  const Pipeline& pipeline_;
  Task task_;
  Documents& documents_;
  const Warn& warn_;
  ColumnCheck columns_;
  KnownLetters letters_;

  size_t document_ = 0;
  std::optional<DocumentReader> reader_;

  std::mutex in_flight_mutex_;
  std::deque<std::vector<Segment>> in_flight_;  // Of each batch that is read but not yet written.

  std::optional<DocumentWriter> writer_;  // For the output that is being written.
  std::string finished_;
};

class OneDocument : public Documents {
 public:
  OneDocument(SourceReader& reader, const TextSink& write,
              const std::function<void(Amount)>& on_progress)
      : reader_(reader), write_(write), on_progress_(on_progress) {}

  size_t size() const override { return 1; }
  SourceReader open(size_t /*document*/) override { return std::move(reader_); }

  void write(size_t /*document*/, std::string_view text, Amount amount) override {
    write_(text);
    if (on_progress_) on_progress_(amount);
  }

  void finish(size_t /*document*/, const std::exception_ptr& fault) override {
    if (fault) std::rethrow_exception(fault);
  }

 private:
  SourceReader& reader_;
  const TextSink& write_;
  const std::function<void(Amount)>& on_progress_;
};

}  // namespace

void run_in_order(ThreadPool& pool, const StreamSteps& steps) {
  OrderedStream stream(steps, pool.size());
  pool.run(pool.size(), [&](size_t /*task*/, Worker& worker) { stream.serve(worker); });
}

void annotate_stream(const Pipeline& pipeline, Task task, SourceReader& reader, unsigned threads,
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
  run_in_order(
      pool, {[&](Worker& worker) { return annotator.read(batches[worker.number], worker.arena); },
             [&](Worker& worker, std::string& text) {
               annotator.annotate(batches[worker.number], text, worker.arena);
             },
             [&](std::string_view text) { annotator.write(text); }});
}

}  // namespace arcmix
