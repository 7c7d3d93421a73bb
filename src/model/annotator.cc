#include "model/annotator.h"

#include <deque>
#include <mutex>
#include "io/tables/one_layout.h"
#include "io/tables/writer.h"
#include "io/text/conllu_of_text.h"
#include "model/column_check.h"
#include "model/model_input.h"
#include "model/ordered_stream.h"

namespace arcmix {
namespace {

/// Sentences of raw text are numbered as they are written, since only then is it known how many
/// came before them.
struct NumberPlace {
  size_t byte;        // In its segment's text.
  uint64_t sentence;  // Among its segment's, from 1.
};

/// The part of a batch that belongs to one document.
struct Segment {
  size_t document;
  Documents::Amount amount{};
  uint64_t sentences = 0;
  size_t text_bytes = 0;
  std::vector<NumberPlace> numbers{};
  bool is_last = false;
  std::exception_ptr fault{};
};

/// A sentence of a table, or a paragraph of raw text and later each of its sentences.
struct Item {
  size_t segment;
  TextSentence* table = nullptr;
  Paragraph paragraph{};
  const SplitSentence* split = nullptr;
  std::string_view document_id{};
  std::string_view id_prefix{};
  bool offsets = false;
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
  DocumentReader(SourceReader reader, const ModelSpec& model, Task task, const ColumnCheck& columns)
      : reader_(std::move(reader)),
        model_(model),
        task_(task),
        columns_(columns),
        output_({.tags = task.retag, .tree = task.parse}, model.has("labeller")) {}

  /// A table's sentence goes into `sentence`. False at the end.
  bool next(Item& item, TextSentence& sentence, Segment& segment, const Warn& warn, Arena& arena) {
    const SourceReader::Found found = reader_.next(sentence, item.paragraph, arena);
    segment.amount.bytes += reader_.bytes_read() - std::exchange(bytes_, reader_.bytes_read());
    if (found == SourceReader::Found::kParagraph) {
      output_.check(sentence);
      if (item.paragraph.starts_document)
        item.document_id = copy_text(reader_.document_id(), arena);
      item.id_prefix = copy_text(reader_.options().tables.id_prefix, arena);
      item.offsets = reader_.options().offsets;
    } else if (found == SourceReader::Found::kSentence) {
      item.table = &sentence;
      if (!sentence.tokens.empty()) check(sentence, warn);
    }
    return found != SourceReader::Found::kEnd;
  }

  bool has_ready() const { return reader_.has_ready(); }

 private:
  void check(TextSentence& sentence, const Warn& warn) {
    output_.check(sentence);
    if (task_.confidence) require_place_for_confidence(sentence);
    if (task_.retag) return;
    offer_tags(model_, sentence.format, sentence.tokens);
    if (sentence.file != file_) evidence_ = {};
    file_ = sentence.file;
    const auto place = [&] { return sentence.place(sentence.tokens[0].line); };
    std::ranges::for_each(columns_.check(sentence.tokens, evidence_, place), warn);
  }

  SourceReader reader_;
  const ModelSpec& model_;
  Task task_;
  const ColumnCheck& columns_;
  ColumnCheck::Evidence evidence_;
  OneLayout output_;
  std::string file_;
  uint64_t bytes_ = 0;
};

void write_sentence(const Item& item, const Doc::Entry& sentence, Segment& segment,
                    std::string& text) {
  const size_t start = text.size();
  ++segment.sentences;
  segment.amount.words += sentence.tokens.size();
  if (item.table != nullptr) {
    for (size_t word = 0; word < sentence.tokens.size(); ++word) {
      Row& row = item.table->tokens[word];
      row = row_of(sentence.tokens[word], row.line);
    }
    write_back(*item.table, sentence.changed, text);
  } else {
    append_opening(*item.split, item.document_id, text);
    text += item.id_prefix;
    segment.numbers.push_back({segment.text_bytes + text.size() - start, segment.sentences});
    append_text_comments(sentence, text += '\n');
    append_words(sentence, item.offsets, text);
  }
  segment.text_bytes += text.size() - start;
}

/// The steps of the stream.
class Annotator {
 public:
  Annotator(const Pipeline& pipeline, Task task, Documents& documents, const Warn& warn)
      : pipeline_(pipeline),
        task_(task),
        documents_(documents),
        warn_(warn),
        columns_(pipeline.spec()) {}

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
      if (item.table != nullptr) {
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
        words +=
            (item.table != nullptr ? doc.add(item.table->tokens) : doc.add(*item.split)).size();
      }
      pipeline_.annotate(task_, doc);
      for (const Doc::Entry& sentence : doc.sentences()) {
        write_sentence(rest[0], sentence, batch.segments[rest[0].segment], text);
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
      documents_.write(segment.document, with_numbers(text.substr(0, segment.text_bytes), segment),
                       segment.amount);
      text.remove_prefix(segment.text_bytes);
      sentences_written_ = segment.is_last ? 0 : sentences_written_ + segment.sentences;
      if (segment.is_last) documents_.finish(segment.document, segment.fault);
    }
  }

 private:
  /// Of memory, which makes some Doc::kUsualWords words.
  static constexpr size_t kBatchBytes = size_t{1} << 18;
  static constexpr size_t kBytesPerTextByte = 16;
  static constexpr size_t kMostWordsInDoc = Doc::kUsualWords * 3 / 2;
  static constexpr size_t kMostDocumentsInBatch = 1024;

  /// Reads the last of `segments`. True if it comes to the end of the document.
  bool read_segment(TextBatch& batch, std::span<Segment> segments, size_t& bytes, Arena& arena) {
    if (!reader_) reader_.emplace(documents_.open(document_), pipeline_.spec(), task_, columns_);
    do {
      if (batch.tables_used == batch.tables.size()) batch.tables.emplace_back();
      TextSentence& sentence = batch.tables[batch.tables_used];
      // Reused memory would otherwise come to hold the longest sentence in every place of a batch.
      if (sentence.text.capacity() > kBatchBytes / 32) sentence = TextSentence();
      Item item{segments.size() - 1};
      if (!reader_->next(item, sentence, segments.back(), warn_, arena)) return true;
      bytes += sentence.text.size() + sentence.tokens.size() * sizeof(Row) / 2 +
               kBytesPerTextByte * item.paragraph.text.size();
      batch.tables_used += item.table != nullptr ? 1 : 0;
      batch.items.push_back(item);
    } while (bytes < kBatchBytes && reader_->has_ready());
    return false;
  }

  std::string_view with_numbers(std::string_view text, const Segment& segment) {
    if (segment.numbers.empty()) return text;
    numbered_.clear();
    size_t done = 0;
    for (const auto [byte, sentence] : segment.numbers) {
      numbered_.append(text.substr(done, byte - done));
      numbered_ += fmt::format_int(sentences_written_ + sentence).c_str();
      done = byte;
    }
    return numbered_.append(text.substr(done));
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

  uint64_t sentences_written_ = 0;  // Of the document that is being written.
  std::string numbered_;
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
