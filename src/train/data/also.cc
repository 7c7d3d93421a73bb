#include "train/data/also.h"

#include <filesystem>
#include "doc/tree.h"
#include "learn/walk.h"
#include "model/column_usage.h"
#include "train/data/conventions.h"
#include "train/data/load_corpus.h"
#include "train/data/own_tags.h"

namespace arcmix {
namespace {

/// The same for any way of splitting the text into words.
uint64_t hash_letters(std::span<const Row> words, std::string& buffer) {
  buffer.clear();
  for (const Row& word : words) buffer += word.form;
  return hash64(buffer);
}

/// Calls `visit` with the words of sentences from all over the corpus, up to about `most_words`.
template <class Visit>
void for_sample_of(const EncodedCorpus& corpus, uint64_t most_words, Progress& progress,
                   Visit visit) {
  const CorpusSummary& summary = corpus.summary();
  Arena arena(kWalkArenaBytes);
  for (uint64_t at = 0; at < summary.sentences; at += summary.words / most_words + 1) {
    progress.pulse();
    const Arena::Scope scope(arena);
    visit(corpus.read(at, arena).tokens);
  }
}

/// The sentences of tables and of encoded corpora, file after file.
class AnyFileReader {
 public:
  AnyFileReader(const TableSource& source, ReadOptions options)
      : files_(source.text ? std::vector<std::string>() : list_files(source.paths)),
        options_(std::move(options)) {
    if (source.text) table_.emplace(source, options_);
  }

  /// Its tokens last until the next call.
  bool next(TextSentence& sentence) {
    for (;;) {
      if (table_ && table_->next_with_words(sentence)) return true;
      if (corpus_ && position_ < corpus_->summary().sentences) break;
      if (next_file_ == files_.size()) return false;
      open(files_[next_file_++]);
    }
    arena_.reset();
    const std::span<const Row> words = corpus_->read(position_++, arena_).tokens;
    sentence.tokens.assign(words.begin(), words.end());
    sentence.file = corpus_->name();
    return true;
  }

 private:
  void open(const std::string& path) {
    table_.reset();
    corpus_.reset();
    position_ = 0;
    if (std::filesystem::is_regular_file(path) && is_kind(File::open(path), FileKind::kCorpus)) {
      corpus_ = std::make_unique<EncodedCorpus>(File::open(path));
    } else {
      table_.emplace(TableSource{path}, options_);
    }
  }

  std::vector<std::string> files_;
  size_t next_file_ = 0;
  ReadOptions options_;
  std::optional<TextReader> table_;
  std::unique_ptr<EncodedCorpus> corpus_;
  uint64_t position_ = 0;
  Arena arena_{kWalkArenaBytes};
};

/// Decides which sentences of `--also` are learnt from, and what of them.
class AlsoFilter {
 public:
  AlsoFilter(const TrainingInputs& inputs, const TrainOptions& options, Progress& progress)
      : options_(options),
        progress_(progress),
        sampler_([this](const std::string& file, Conventions& sample) { judge(file, sample); }) {
    own_.add(inputs.train->summary().analyses, inputs.train->summary().labels);
    if (const StoredModel* earlier = inputs.earlier_model.get()) {
      own_.add(earlier->spec.analyses, earlier->spec.labels);
    }
    constexpr uint64_t kEnoughWords = 100'000;
    for_sample_of(*inputs.train, kEnoughWords, progress, [&](std::span<const Row> words) {
      conventions_.add(words);
      own_.add_lemmas(words);
    });
    if (!inputs.dev) return;
    for_sample_of(*inputs.dev, kAllWords, progress,
                  [&](std::span<const Row> words) { dev_.insert(hash_letters(words, buffer_)); });
  }

  void skip(const std::string& fault) {
    if (invalid_++ == 0) first_fault_ = fault;
    // A source that is no treebank need not be read to its end.
    constexpr uint64_t kEnoughFaults = 1000;
    if (invalid_ % kEnoughFaults == 0 && invalid_ > valid_) require_few_faults();
  }

  bool admit(TextSentence& sentence) {
    ++valid_;
    sampler_.add(sentence);
    const bool is_dev = dev_.contains(hash_letters(sentence.tokens, buffer_));
    const bool is_long = sentence.tokens.size() > options_.max_length;
    in_dev_ += is_dev ? 1 : 0;
    too_long_ += is_long && !is_dev ? 1 : 0;
    if (is_dev || is_long) return false;
    for (Row& word : sentence.tokens) {
      const OwnTags::Emptied emptied = own_.conform(word);
      other_tags_ += emptied.tag ? 1 : 0;
      other_labels_ += emptied.label ? 1 : 0;
      other_lemmas_ += emptied.lemma ? 1 : 0;
    }
    return true;
  }

  void finish() {
    sampler_.finish();
    require_few_faults();
    for (const auto& [path, verdict] : verdicts_) pass_verdict(verdict);
    if (other_lemmas_ > 0) {
      progress_.say(fmt::format("⟦--also⟧: left out {} where ⟦--train⟧ has another",
                                count_of(other_lemmas_, "lemma")));
    }
    if (invalid_ > 0) {
      progress_.warn(fmt::format("⟦--also⟧: skipped {}; the first: {}",
                                 count_of(invalid_, "invalid sentence"), first_fault_));
    }
    if (in_dev_ > 0) {
      progress_.say(fmt::format("⟦--also⟧: left out {} that the dev data has",
                                count_of(in_dev_, "sentence")));
    }
    if (too_long_ > 0) {
      progress_.say(fmt::format("⟦--also⟧: left out {} longer than ⟦--max-length⟧ {}",
                                count_of(too_long_, "sentence"), options_.max_length));
    }
    if (other_tags_ + other_labels_ > 0) {
      progress_.say(fmt::format("⟦--also⟧: {} and {} are not in ⟦--train⟧, and teach nothing",
                                count_of(other_tags_, "tag"), count_of(other_labels_, "label")));
    }
  }

 private:
  /// Any large source has some, but in a small one each is worth mending.
  void require_few_faults() const {
    constexpr uint64_t kValidPerInvalid = 100;
    if (options_.skip_invalid || invalid_ * kValidPerInvalid <= valid_) return;
    fail(
        "{}; in all {} of {} sentences of ⟦--also⟧ are invalid, which only ⟦--skip-invalid⟧ passes "
        "over",
        first_fault_, invalid_, invalid_ + valid_);
  }

  /// What the samples of one path of `--also` showed.
  struct Verdict {
    uint64_t words = 0;
    uint64_t differing = 0;
    std::string place;  // Of the first that differed, like the next.
    std::string difference;
  };

  void judge(const std::string& place, const Conventions& sample) {
    constexpr uint64_t kEnoughToGiveUp = 100'000;
    const auto path = std::ranges::find_if(
        options_.also, [&](const std::string& given) { return place.starts_with(given); });
    Verdict& verdict = verdicts_[path - options_.also.begin()];
    verdict.words += sample.words();
    std::optional<std::string> difference = sample.other_language(conventions_);
    if (!difference) difference = sample.other_labels(conventions_);
    if (!difference) difference = sample.other_heads(conventions_);
    if (!difference) return;
    if (std::exchange(verdict.differing, verdict.differing + sample.words()) == 0) {
      verdict.place = place;
      verdict.difference = *difference;
    }
    if (verdict.differing == verdict.words && verdict.words > kEnoughToGiveUp)
      pass_verdict(verdict);
  }

  /// A large collection of texts has a few odd ones, which do little harm.
  void pass_verdict(const Verdict& verdict) const {
    constexpr uint64_t kWordsPerDiffering = 20;
    if (verdict.differing == 0) return;
    const std::string message =
        fmt::format("{}: this source plainly differs from ⟦--train⟧ in {} of {} words: {}",
                    verdict.place, verdict.differing, verdict.words, verdict.difference);
    if (verdict.differing * kWordsPerDiffering < verdict.words) return progress_.warn(message);
    fail("{}; it would make the model worse, so convert it or leave it out", message);
  }

  const TrainOptions& options_;
  Progress& progress_;
  OwnTags own_;
  Conventions conventions_;
  FileSampler sampler_;
  std::map<ptrdiff_t, Verdict> verdicts_;
  tsl::robin_set<uint64_t> dev_;
  std::string buffer_;
  std::string first_fault_;
  uint64_t valid_ = 0;
  uint64_t invalid_ = 0;
  uint64_t in_dev_ = 0;
  uint64_t too_long_ = 0;
  uint64_t other_tags_ = 0;
  uint64_t other_labels_ = 0;
  uint64_t other_lemmas_ = 0;
};

void require_use(const CorpusSummary& also, const CorpusSummary& train,
                 const TrainOptions& options) {
  const std::string& name = options.also.front();
  if (also.sentences == 0) fail("{}: ⟦--also⟧ has no sentence to learn from", name);
  const auto has_tags = [](const CorpusSummary& corpus) {
    const ColumnUsage usage(corpus.analyses);
    return std::max(usage.having[kUposColumn], usage.having[kXposColumn]) > usage.words * 9 / 10;
  };
  const auto is_tagged = [](const Analysis& tags) {
    return !tags.upos.empty() || !tags.xpos.empty();
  };
  const bool teaches_tagger = options.tagger && std::ranges::any_of(also.analyses, is_tagged);
  if (!teaches_tagger && (options.tagger_only || also.arcs() == 0)) {
    fail("{}: ⟦--also⟧ has no {} to learn from; `arcmix-teacher label` labels raw text", name,
         options.tagger_only ? "tags of ⟦--train⟧" : "trees, or tags for ⟦--tagger⟧,");
  }
  if (!options.tagger && has_tags(train) && !has_tags(also)) {
    fail(
        "{}: over a tenth of ⟦--also⟧ lacks the tags of ⟦--train⟧, which the parser reads; add "
        "⟦--tagger⟧, which fills them in",
        name);
  }
}

}  // namespace

std::unique_ptr<EncodedCorpus> load_also(const TrainingInputs& inputs, const TrainOptions& options,
                                         Communicator& ranks, Progress& progress) {
  CorpusRequest request{{options.also, options.also_text},
                        options.given_format(),
                        options.partial ? Heads::kPartial : Heads::kTreeIfAny,
                        false};
  request.is_for_training = false;
  request.needs_arcs = false;  // A model's guesses are just what it is for.
  const File standard_input = open_sources(request, ranks, progress);
  std::unique_ptr<EncodedCorpus> corpus;
  ranks.together([&] {
    AlsoFilter filter(inputs, options, progress);
    ReadOptions reading = read_options_for(request, standard_input, progress);
    reading.on_bad_sentence = [&](const std::vector<std::string>& faults) {
      filter.skip(faults.front());
    };
    AnyFileReader reader(request.source, reading);
    const auto next = [&](TextSentence& sentence) {
      while (reader.next(sentence)) {
        if (filter.admit(sentence)) return true;
      }
      return false;
    };
    const auto owns = [&](uint64_t position) {
      return owns_training_sentence(position, options.shards, ranks);
    };
    File scratch = File::scratch();
    encode_corpus(next, scratch, {owns, reading_progress(progress), false});
    filter.finish();
    corpus = std::make_unique<EncodedCorpus>(std::move(scratch));
    require_use(corpus->summary(), inputs.train->summary(), options);
  });
  return corpus;
}

}  // namespace arcmix
