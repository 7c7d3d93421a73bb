#include "train/data/loader.h"

#include <filesystem>

#include "base/slices.h"
#include "cluster/communicator.h"
#include "io/files/input_files.h"
#include "io/tables/sentence.h"
#include "learn/walk.h"
#include "train/plan/checkpoint.h"
#include "train/plan/planning.h"

namespace arcmix {
namespace {

constexpr std::string_view kWithoutWords =
    "the sentence has _ in place of its words; if the text is licensed apart, fill them in first";

/// `parse --confidence` gives a probability of 1 only to what it was given.
std::optional<std::string> find_guess(const io::Sentence& sentence) {
  const Row* next = sentence.words.data();
  for (const WordProbabilities probabilities : sentence.probabilities()) {
    const Row& token = *next++;
    const bool head_is_guess = token.head != kNoHead && probabilities.head < kCertain;
    if (!head_is_guess && (token.label.empty() || probabilities.label >= kCertain)) continue;
    return fmt::format(
        "{0}: the {1} of {2} is a parser's guess, as its {3} is below 1; put _ in its place, or "
        "remove {3} once it is checked",
        sentence.place(token.line), head_is_guess ? "head" : "label", quote(token.form),
        head_is_guess ? "HeadProb" : "LabelProb");
  }
  return std::nullopt;
}

bool is_encoded_corpus(const std::string& path) {
  return std::filesystem::is_regular_file(path) && is_kind(File::open(path), FileKind::kCorpus);
}

/// The source's only file, if that is an encoded corpus which can be read as it is.
std::optional<File> find_encoded(const Source& source) {
  if (source.tables.sentences || source.policy.filter != nullptr) return std::nullopt;
  const std::vector<std::string> files = list_files(source.tables.paths);
  const auto encoded = std::ranges::find_if(files, is_encoded_corpus);
  if (encoded == files.end()) return std::nullopt;
  if (files.size() == 1) return File::open(*encoded);
  fail("{}: an encoded corpus must be given alone; encode all the text in one go", *encoded);
}

/// If ranks shared a pipe, each would get a part of what comes through it, or nothing.
void refuse_shared_pipes(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    std::error_code unknown;
    const bool is_stream = path == "/dev/stdin" || std::filesystem::is_other(path, unknown);
    if (path == "-" || !is_stream) continue;
    fail<UsageError>(
        "{}: several ranks cannot read one pipe; give - in its place, and send the data to "
        "mpirun's standard input",
        path);
  }
}

/// `standard_input`, if it is open, stands in for `-`. All three must outlive the result.
ReadOptions read_options_for(const Source& source, const File& standard_input, Reporter& reporter) {
  ReadOptions reading{source.format, source.policy.heads};
  reading.cuts_long_sentences = source.policy.filter != nullptr;
  reading.reporter = &reporter;
  reading.find_fault = [&](const io::Sentence& sentence) -> std::optional<std::string> {
    if (lacks_words(sentence.words)) return fmt::format("{}: {}", sentence.place(), kWithoutWords);
    return source.policy.refuses_guesses ? find_guess(sentence) : std::nullopt;
  };
  reading.open = [&](const std::string& path) {
    const bool shared = path == "-" && standard_input.is_open();
    return shared ? standard_input.duplicate(standard_input.name()) : File::open(path);
  };
  return reading;
}

/// Consecutive sentences that were read but not yet split into words, which is most of the work.
/// They are either lines from tables, or positions in an encoded corpus.
struct UnsplitBatch {
  std::vector<io::Sentence> sentences;
  /// The file of each sentence. It is a number, as ranks may know a file by different names.
  std::vector<uint64_t> file_numbers;
  std::shared_ptr<const EncodedCorpus> corpus;
  std::vector<uint64_t> positions;
  std::string file_start;  // The `file:line` at which the last file that starts in it does.
};

/// Cuts a source into batches of bounded size, in the same way on every rank.
class BatchReader {
 public:
  static constexpr size_t kWordsInABatch = 5000;

  BatchReader(const Source& source, ReadOptions options)
      : files_(source.tables.sentences ? std::vector<std::string>()
                                       : list_files(source.tables.paths)),
        options_(std::move(options)),
        takes_encoded_(source.policy.filter != nullptr) {
    if (source.tables.sentences) table_.emplace(source.tables, options_);
  }

  /// Fills an empty `batch`, or without one passes over as much. Returns its size in words, for
  /// which lines stand in, and so do bytes where words are very long. That is 0 at the end.
  size_t next(UnsplitBatch* batch, Reporter& reporter) {
    constexpr size_t kMostBytesPerWord = 128;
    size_t words = 0;
    while (words < kWordsInABatch) {
      reporter.poll();
      if (table_ && table_->next_lines(lines_)) {
        const size_t size = std::max({lines_.line_count(), lines_.words.size(), size_t{1},
                                      lines_.all_text().size() / kMostBytesPerWord});
        words += size;
        words_since_cut_ += size;
        fingerprint_ = hash64(lines_.all_text(), fingerprint_);
        const bool starts_file = std::exchange(is_at_file_start_, false);
        if (batch == nullptr) continue;
        if (starts_file) batch->file_start = lines_.place();
        batch->sentences.push_back(std::exchange(lines_, {}));
        batch->file_numbers.push_back(file_number_);
      } else if (corpus_ && position_ < corpus_->summary().sentences) {
        const EncodedCorpus::Entry entry = next_entry();
        words += std::max<size_t>(entry.words, entry.bytes / kMostBytesPerWord);
        fingerprint_ = hash_number(entry.checksum, fingerprint_);
        if (batch == nullptr) continue;
        batch->corpus = corpus_;
        batch->positions.push_back(position_ - 1);
      } else {
        // Files are compared batch by batch, so one that is large enough to judge ends its batch.
        const bool ends_batch = corpus_ || words_since_cut_ >= LabelAgreement::kFewestWords;
        if (ends_batch) words_since_cut_ = 0;
        if (!open_next_file() || (words > 0 && (ends_batch || corpus_))) break;
      }
    }
    return words;
  }

  const ReadOptions& options() const { return options_; }
  /// A hash of all that was read or passed over.
  uint64_t fingerprint() const { return fingerprint_; }

 private:
  EncodedCorpus::Entry next_entry() {
    constexpr uint64_t kInOneRead = 1024;
    if (position_ % kInOneRead == 0) {
      entries_.resize(std::min(kInOneRead, corpus_->summary().sentences - position_));
      corpus_->read_entries(position_, entries_);
    }
    return entries_[position_++ % kInOneRead];
  }

  bool open_next_file() {
    table_.reset();
    corpus_.reset();
    if (next_file_ == files_.size()) return false;
    if (next_file_ > 0 && files_[next_file_] != files_[next_file_ - 1]) ++file_number_;
    const std::string& path = files_[next_file_++];
    if (takes_encoded_ && is_encoded_corpus(path)) {
      corpus_ = std::make_shared<EncodedCorpus>(File::open(path));
      position_ = 0;
    } else {
      table_.emplace(TableSource{path}, options_);
      is_at_file_start_ = true;
    }
    return true;
  }

  std::vector<std::string> files_;
  size_t next_file_ = 0;
  uint64_t file_number_ = 0;  // A file that is named twice in a row counts as one.
  ReadOptions options_;
  bool takes_encoded_;
  std::optional<TableReader> table_;
  io::Sentence lines_;
  bool is_at_file_start_ = false;
  size_t words_since_cut_ = 0;  // Since a file's end last ended a batch.
  std::shared_ptr<const EncodedCorpus> corpus_;
  uint64_t position_ = 0;  // In the corpus.
  std::vector<EncodedCorpus::Entry> entries_;
  uint64_t fingerprint_ = 0;
};

/// What was wrong with some sentences, and what was left out of them.
struct LoadReport {
  enum Count : uint8_t {
    kValid,
    kInvalid,
    kValidLines,
    kInvalidLines,
    kInnerRoots,  // Words that are labelled root and have a head.
    kInDev,
    kTooLong,
    kOtherTags,
    kOtherLabels,
    kOtherLemmas,
    kComparedWords,
    kContradictingWords,
    kCounts
  };
  /// Messages about the first case of a kind, each starting with its `file:line`.
  enum Example : uint8_t { kFault, kInnerRoot, kContradiction, kExamples };

  /// For passing it between ranks.
  void write(std::string& out) const {
    for (const uint64_t count : counts) put_number(out, count);
    for (const std::string& example : examples) put_text(out, example);
  }
  /// Adds what was written for later sentences.
  void add_written(RecordCursor& in) {
    for (uint64_t& count : counts) count += in.number();
    for (std::string& example : examples) {
      const std::string_view later = in.text();
      if (example.empty()) example = later;
    }
  }

  /// Any large source has some invalid sentences, but in a small one each is worth mending. Lines
  /// count too, as a file that has lost its blank lines is one sentence.
  void require_few_faults(std::string_view title) const {
    constexpr uint64_t kValidPerInvalid = 100;
    if (counts[kInvalid] * kValidPerInvalid <= counts[kValid] &&
        counts[kInvalidLines] * kValidPerInvalid <= counts[kValidLines])
      return;
    fail(
        "{}; in all {} of {} sentences of {} are invalid, with {} of {} lines, which only "
        "⟦--skip-invalid⟧ passes over",
        examples[kFault], counts[kInvalid], counts[kInvalid] + counts[kValid], title,
        counts[kInvalidLines], counts[kInvalidLines] + counts[kValidLines]);
  }

  /// A large collection of texts has a few with odd trees, which do little harm.
  void require_same_heads(std::string_view title, Reporter& reporter) const {
    constexpr uint64_t kWordsPerOdd = 20;
    const uint64_t odd = counts[kContradictingWords];
    if (odd == 0) return;
    const std::string message =
        fmt::format("{} (in all {} of {} words of {})", examples[kContradiction], odd,
                    counts[kComparedWords], title);
    if (odd * kWordsPerOdd < counts[kComparedWords]) return reporter.warn(message);
    fail<RefusedSource>("{}; it would make the model worse, so convert it or leave it out",
                        message);
  }

  void tell(std::string_view title, const SourceFilter* filter, Reporter& reporter) const {
    if (counts[kInnerRoots] > 0) {
      reporter.warn(fmt::format("{}: this word is labelled root, but its head is not 0 ({} in {})",
                                examples[kInnerRoot], count_of(counts[kInnerRoots], "word"),
                                title));
    }
    if (counts[kInvalid] > 0) {
      reporter.warn(fmt::format("{}: skipped {}, with {}; the first: {}", title,
                                count_of(counts[kInvalid], "invalid sentence"),
                                count_of(counts[kInvalidLines], "line"), examples[kFault]));
    }
    if (filter == nullptr) return;
    const auto left_out = [&](Count count, std::string_view what, std::string_view why) {
      if (counts[count] == 0) return;
      reporter.note(fmt::format("{}: left out {} {}", title, count_of(counts[count], what), why));
    };
    left_out(kOtherLemmas, "lemma", "where ⟦--train⟧ has another");
    left_out(kInDev, "sentence", "that the dev data has");
    left_out(kTooLong, "sentence",
             fmt::format("longer than ⟦--max-length⟧ {}", filter->max_length()));
    if (counts[kOtherTags] + counts[kOtherLabels] > 0) {
      reporter.note(fmt::format("{}: {} and {} are not in ⟦--train⟧, and teach nothing", title,
                                count_of(counts[kOtherTags], "tag"),
                                count_of(counts[kOtherLabels], "label")));
    }
  }

  std::array<uint64_t, kCounts> counts{};
  std::array<std::string, kExamples> examples;
};

/// Checks and encodes one batch, by the policy of its source.
class BatchChecker {
 public:
  BatchChecker(const SourcePolicy& policy, const CorpusNumbers& known, Arena& arena)
      : policy_(policy), arena_(arena), encoder_(known) {}

  /// Gives all that `BatchJoiner::add` needs, or nothing for an empty batch.
  std::string check(UnsplitBatch batch, const ReadOptions& reading) {
    if (batch.sentences.empty() && batch.positions.empty()) return {};
    const auto locate = [&](uint64_t position) {
      return fmt::format("{}:{}", batch.corpus->name(), position + 1);
    };
    const std::string location =
        batch.corpus ? locate(batch.positions[0]) : batch.sentences[0].place();
    for (size_t i = 0; i < batch.sentences.size(); ++i) {
      add_lines(std::move(batch.sentences[i]), batch.file_numbers[i], reading);
    }
    for (const uint64_t position : batch.positions) {
      const Arena::Scope scope(arena_);
      const std::span<Row> words = batch.corpus->read(position, arena_).tokens;
      add_valid({words, [&](const Row& /*word*/) { return locate(position); }}, words.size());
    }
    if (policy_.filter != nullptr) compare_heads(location);

    std::string labels;
    labels_.write(labels);
    std::string out;
    report_.write(out);
    for (const std::string& text : {faults_, labels, location, batch.file_start})
      put_text(out, text);
    put_text(out, encoder_.bytes());
    return out;
  }

 private:
  using enum LoadReport::Count;

  void add_lines(io::Sentence sentence, uint64_t file_number, const ReadOptions& reading) {
    const Arena::Scope scope(arena_);
    std::vector<std::string> faults;
    split_sentence(sentence, reading, faults);
    const uint64_t lines =
        std::max(sentence.line_count() + sentence.lines_cut, sentence.words.size());
    if (!faults.empty()) {
      if (report_.counts[kInvalid]++ == 0) report_.examples[LoadReport::kFault] = faults.front();
      report_.counts[kInvalidLines] += lines;
      if (policy_.filter == nullptr) put_text(faults_, faults.front());
      return;
    }
    if (sentence.words.empty()) return;  // It is only comments.
    const bool needs_spacing = policy_.keeps_spacing;
    const std::vector<SurfaceToken> tokens =
        needs_spacing ? tokens_of(sentence) : std::vector<SurfaceToken>();
    add_valid({sentence.words, [&](const Row& word) { return sentence.place(word.line); },
               sentence.format, tokens, file_number, sentence.starts_paragraph,
               needs_spacing && shows_spacing(sentence, tokens)},
              lines);
  }

  void add_valid(const SentenceToEncode& sentence, uint64_t lines) {
    auto& counts = report_.counts;
    ++counts[kValid];
    counts[kValidLines] += lines;
    if (policy_.is_training_data) labels_.add(sentence.words);
    const SourceFilter* filter = policy_.filter;
    if (filter != nullptr) {
      head_words_.add(sentence.words);
      const bool is_in_dev = filter->is_in_dev(sentence.words);
      if (is_in_dev || sentence.words.size() > filter->max_length()) {
        ++counts[is_in_dev ? kInDev : kTooLong];
        return;
      }
    }
    for (Row& word : sentence.words) {
      if (word.head > 0 && is_root_label(word.label) && counts[kInnerRoots]++ == 0)
        report_.examples[LoadReport::kInnerRoot] = sentence.locate(word);
      if (filter == nullptr) continue;
      const SourceFilter::Emptied emptied = filter->conform(word);
      counts[kOtherTags] += emptied.tag ? 1 : 0;
      counts[kOtherLabels] += emptied.label ? 1 : 0;
      counts[kOtherLemmas] += emptied.lemma ? 1 : 0;
    }
    encoder_.add(sentence, arena_);
  }

  void compare_heads(std::string_view location) {
    report_.counts[kComparedWords] = head_words_.words();
    const std::optional<std::string> how =
        head_words_.difference_from(policy_.filter->head_words());
    if (!how) return;
    report_.counts[kContradictingWords] = head_words_.words();
    report_.examples[LoadReport::kContradiction] =
        fmt::format("{}: the trees from here on contradict those of ⟦--train⟧: {}", location, *how);
  }

  const SourcePolicy& policy_;
  Arena& arena_;
  LoadReport report_;
  std::string faults_;  // One for each invalid sentence, unless the source has a filter.
  LabelCounts labels_;
  HeadWords head_words_;
  BatchEncoder encoder_;
};

/// Takes the checked batches of a source in order, writes its corpus, and reports on it.
class BatchJoiner {
 public:
  BatchJoiner(const Source& source, const File& file, Reporter& reporter)
      : source_(source), reporter_(reporter), writer_(file, source.keep) {}

  const CorpusNumbers& numbers() const { return writer_.numbers(); }

  void add(RecordCursor& in) {
    report_.add_written(in);
    for (RecordCursor faults(in.text()); !faults.rest().empty();) {
      const std::string fault(faults.text());
      if (!source_.policy.skips_invalid) throw Error(fault);
      reporter_.warn(fault + " (sentence skipped)");
    }
    const RecordCursor labels(in.text());
    const std::string_view location = in.text();
    agreement_.add(labels, location, in.text());
    writer_.add(in.text());

    // A source that is no treebank need not be read to its end.
    constexpr uint64_t kEnoughFaults = 1000;
    if (report_.counts[LoadReport::kInvalid] >
        std::max(kEnoughFaults, report_.counts[LoadReport::kValid]))
      check_faults();
    const CorpusSummary& so_far = writer_.summary();
    reporter_.progress(
        {fmt::format("read {} sentences, {} words", so_far.sentences, so_far.words), {}});
  }

  void finish() {
    reporter_.end_warnings();
    check_faults();
    agreement_.judge();
    report_.require_same_heads(title_, reporter_);
    report_.tell(title_, source_.policy.filter, reporter_);
    writer_.finish();
    if (writer_.summary().sentences > 0) return;
    const std::string& name = source_.tables.paths.front();
    if (source_.policy.filter != nullptr)
      fail("{}: {} has no sentence to learn from", name, title_);
    fail("{}: there are no {}sentences", name,
         report_.counts[LoadReport::kInvalid] > 0 ? "valid " : "");
  }

 private:
  void check_faults() const {
    if (!source_.policy.skips_invalid) report_.require_few_faults(title_);
  }

  const Source& source_;
  std::string title_ = source_.option.empty() ? "the input" : fmt::format("⟦--{}⟧", source_.option);
  Reporter& reporter_;
  CorpusWriter writer_;
  LoadReport report_;
  LabelAgreement agreement_;
};

/// A collective. Every rank holds a whole round of checked batches, so memory bounds its size.
size_t batches_in_round(const TrainOptions& options, Communicator& ranks) {
  constexpr uint64_t kMostInRound = 256;
  constexpr uint64_t kPerThread = 8;
  constexpr uint64_t kMemoryPerBatch = uint64_t{16} << 20;
  const uint64_t memory = memory_limit_for(options, ranks.ranks_on_node()).bytes;
  const uint64_t room = std::clamp<uint64_t>(memory / kMemoryPerBatch, 1, kMostInRound);
  // The ranks must agree: on the most threads, and on the least room, whose complement is largest.
  std::array<uint64_t, 2> largest{options.threads.value_or(ranks.cores()), ~room};
  ranks.max(largest);
  const uint64_t threads = largest[0] * ranks.size();
  return std::min(threads == 1 ? 1 : kPerThread * threads, ~largest[1]);
}

}  // namespace

Loader::Loader(const TrainOptions& options, Communicator& ranks, Reporter& reporter)
    : ranks_(ranks),
      reporter_(reporter),
      batches_in_round_(batches_in_round(options, ranks)),
      first_own_(start_of_slice(batches_in_round_, ranks.rank(), ranks.size())),
      own_batches_(start_of_slice(batches_in_round_, ranks.rank() + 1, ranks.size()) - first_own_) {
  const size_t threads = std::min<size_t>(own_batches_, options.threads.value_or(ranks.cores()));
  ranks.fail_as_one([&] { pool_ = std::make_unique<ThreadPool>(threads, kWalkArenaBytes); });
}

void Loader::announce(const Source& source) {
  const std::vector<std::string>& paths = source.tables.paths;
  ranks_.fail_as_one([&] {
    if (source.tables.sentences) return reporter_.detail("reading " + paths[0]);
    const InputFiles found = find_input_files(paths);
    reporter_.detail("reading " + name_some(found.files));
    if (!found.passed_over.empty()) reporter_.note(describe_passed_over(found.passed_over));
    if (source.policy.is_training_data) check_named_parts(paths, false, reporter_);
    if (ranks_.size() > 1) refuse_shared_pipes(paths);
  });
}

void Loader::encode(const Source& source, const File& file) {
  announce(source);
  encode_batches(source, file);
}

void Loader::encode_batches(const Source& source, const File& file) {
  const bool is_piped = ranks_.any(std::ranges::count(source.tables.paths, "-") > 0);
  const File standard_input = is_piped ? ranks_.share_file("-") : File();
  std::optional<BatchReader> reader;
  std::optional<BatchJoiner> joiner;
  ranks_.fail_as_one([&] {
    reader.emplace(source, read_options_for(source, standard_input, reporter_));
    joiner.emplace(source, file, reporter_);
  });
  std::vector<char> all;
  do {
    // A file that cannot be read is reported after any fault in the sentences before it.
    std::exception_ptr unreadable;
    std::vector<UnsplitBatch> batches(own_batches_);
    try {
      // Very long sentences end a round early, so that it takes no more memory than usual.
      const size_t most_words = 2 * batches_in_round_ * BatchReader::kWordsInABatch;
      for (size_t i = 0, words = 0; i < batches_in_round_ && words < most_words; ++i) {
        const bool is_own = i >= first_own_ && i < first_own_ + own_batches_;
        words += reader->next(is_own ? &batches[i - first_own_] : nullptr, reporter_);
      }
    } catch (const std::exception&) {
      unreadable = std::current_exception();
    }
    std::string own;
    ranks_.fail_as_one([&] {
      std::vector<std::string> checked(batches.size());
      pool_->run(batches.size(), [&](size_t i, Worker& worker) {
        checked[i] = BatchChecker(source.policy, joiner->numbers(), worker.arena)
                         .check(std::move(batches[i]), reader->options());
      });
      for (const std::string& batch : checked) own += batch;
    });
    ranks_.all_gather<char>(own, all);
    ranks_.fail_as_one([&] {
      for (RecordCursor in({all.data(), all.size()}); !in.rest().empty();) joiner->add(in);
      if (unreadable) std::rethrow_exception(unreadable);
    });
  } while (!all.empty());
  require_agreement({{fmt::format("{}.fingerprint", source.option), reader->fingerprint()}},
                    ranks_);
  ranks_.fail_as_one([&] { joiner->finish(); });
}

std::unique_ptr<EncodedCorpus> Loader::load(const Source& source) {
  announce(source);
  File file;
  bool is_encoded = false;
  ranks_.fail_as_one([&] {
    std::optional<File> encoded = find_encoded(source);
    is_encoded = encoded.has_value();
    file = is_encoded ? std::move(*encoded) : File::scratch();
  });
  require_agreement({{fmt::format("{}.encoded", source.option), is_encoded}}, ranks_);
  if (!is_encoded) encode_batches(source, file);

  std::unique_ptr<EncodedCorpus> corpus;
  const auto check_record = [&](uint64_t position, Worker& worker) {
    if (source.keep && !source.keep(position)) return;
    if (!lacks_words(corpus->read(position, worker.arena).tokens)) return;
    fail("{}: sentence {}: {}", corpus->name(), position + 1, kWithoutWords);
  };
  ranks_.fail_as_one([&] {
    corpus = std::make_unique<EncodedCorpus>(std::move(file));
    const CorpusSummary& summary = corpus->summary();
    if (summary.sentences == 0) fail("{}: there are no sentences", corpus->name());
    if (is_encoded) walk_sentences(summary.sentences, "checked", reporter_, *pool_, check_record);
    if (source.policy.heads == Heads::kTree && summary.sentences_with_trees < summary.sentences) {
      fail(
          "{}: HEAD is missing in {} sentences; this corpus needs ⟦--partial⟧, or can train only a "
          "tagger",
          source.tables.paths.front(), summary.sentences - summary.sentences_with_trees);
    }
  });
  return corpus;
}

void encode_corpus(const Source& source, const File& file, Reporter& reporter) {
  LoneProcess alone;
  try {
    Loader({}, alone, reporter).encode(source, file);
  } catch (const SharedFailure& failure) {
    std::rethrow_exception(failure.cause);  // There are no other ranks to tell.
  }
}

void check_named_parts(const std::vector<std::string>& paths, bool has_train, Reporter& reporter) {
  std::array<std::vector<std::string>, 3> parts;
  for (const std::string& path : paths) {
    std::filesystem::path name = path.substr(0, path.find_last_not_of("/.") + 1);
    // Any folder may be called `test`, so a file's folder counts only if it is beside `train`.
    std::error_code unreadable;
    const bool is_in_part = is_directory(name.parent_path() / "../train", unreadable);
    name = (is_in_part ? name.parent_path().filename() : "") / name.filename();
    if (const auto part = part_named_by(name.string())) parts[index_of(*part)].push_back(path);
  }
  auto& [train, held_out, test] = parts;
  if ((has_train || !train.empty()) && !test.empty()) {
    fail(
        "{}: this is named as a test part, so scores on it would mean nothing; name only the "
        "training files, or to learn from it all the same, copy it to another name",
        test.front());
  }
  held_out.insert(held_out.end(), test.begin(), test.end());
  if (held_out.empty()) return;
  reporter.warn(
      "the training data holds what is named as a dev or test part, so scores on that will mean "
      "nothing: " +
      name_some(held_out));
}

}  // namespace arcmix
