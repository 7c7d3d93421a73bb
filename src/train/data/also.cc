#include "train/data/also.h"

#include "format/corpus_writer.h"
#include "learn/walk.h"
#include "model/column_usage.h"
#include "train/data/also_filter.h"
#include "train/data/load_corpus.h"
#include "train/plan/budget.h"

namespace arcmix {
namespace {

/// Adds up the findings in the order of the data, and refuses a source that would do harm.
class AlsoReport {
 public:
  using enum Findings::Count;

  AlsoReport(const TrainOptions& options, Progress& progress)
      : options_(options), progress_(progress) {}

  void add(const Findings& found) {
    if (counts_[kInvalid] == 0) first_fault_ = found.first_fault;
    if (counts_[kInnerRoots] == 0) first_inner_root_ = found.first_inner_root;
    std::ranges::transform(counts_, found.counts, counts_.begin(), std::plus());
    // A source that is no treebank, or a foreign one, need not be read to its end.
    constexpr uint64_t kEnoughFaults = 1000;
    constexpr uint64_t kEnoughToGiveUp = 100'000;
    if (counts_[kInvalid] > std::max(kEnoughFaults, counts_[kValid])) require_few_faults();

    const auto path = std::ranges::find_if(
        options_.also, [&](const std::string& given) { return found.place.starts_with(given); });
    Verdict& verdict = verdicts_[path - options_.also.begin()];
    verdict.words += found.counts[kWords];
    if (found.difference.empty()) return;
    if (std::exchange(verdict.differing, verdict.differing + found.counts[kWords]) == 0) {
      verdict.place = found.place;
      verdict.difference = found.difference;
    }
    if (verdict.differing == verdict.words && verdict.words > kEnoughToGiveUp)
      pass_verdict(verdict);
  }

  void finish() const {
    require_few_faults();
    for (const auto& [path, verdict] : verdicts_) pass_verdict(verdict);
    const auto say_left_out = [&](uint64_t count, std::string_view what, std::string_view why) {
      if (count > 0)
        progress_.say(fmt::format("⟦--also⟧: left out {} {}", count_of(count, what), why));
    };
    say_left_out(counts_[kOtherLemmas], "lemma", "where ⟦--train⟧ has another");
    if (counts_[kInvalid] > 0) {
      progress_.warn(fmt::format("⟦--also⟧: skipped {}; the first: {}",
                                 count_of(counts_[kInvalid], "invalid sentence"), first_fault_));
    }
    if (counts_[kInnerRoots] > 0) {
      progress_.warn(
          fmt::format("{}: this word is labelled root, but its head is not 0 ({} in ⟦--also⟧)",
                      first_inner_root_, count_of(counts_[kInnerRoots], "word")));
    }
    say_left_out(counts_[kInDev], "sentence", "that the dev data has");
    say_left_out(counts_[kTooLong], "sentence",
                 fmt::format("longer than ⟦--max-length⟧ {}", options_.max_length));
    if (counts_[kOtherTags] + counts_[kOtherLabels] > 0) {
      progress_.say(fmt::format("⟦--also⟧: {} and {} are not in ⟦--train⟧, and teach nothing",
                                count_of(counts_[kOtherTags], "tag"),
                                count_of(counts_[kOtherLabels], "label")));
    }
  }

 private:
  /// What the portions of one path of `--also` showed.
  struct Verdict {
    uint64_t words = 0;
    uint64_t differing = 0;
    std::string place;  // Of the first that differed, like the next.
    std::string difference;
  };

  /// Any large source has some, but in a small one each is worth mending.
  void require_few_faults() const {
    constexpr uint64_t kValidPerInvalid = 100;
    if (options_.skip_invalid || counts_[kInvalid] * kValidPerInvalid <= counts_[kValid]) return;
    fail(
        "{}; in all {} of {} sentences of ⟦--also⟧ are invalid, which only ⟦--skip-invalid⟧ passes "
        "over",
        first_fault_, counts_[kInvalid], counts_[kInvalid] + counts_[kValid]);
  }

  /// A large collection of texts has a few odd ones, which do little harm.
  void pass_verdict(const Verdict& verdict) const {
    constexpr uint64_t kWordsPerDiffering = 20;
    if (verdict.differing == 0) return;
    const std::string message =
        fmt::format("{}: this source plainly differs from ⟦--train⟧ in {} of {} words: {}",
                    verdict.place, verdict.differing, verdict.words, verdict.difference);
    if (verdict.differing * kWordsPerDiffering < verdict.words) return progress_.warn(message);
    fail<RefusedSource>("{}; it would make the model worse, so convert it or leave it out",
                        message);
  }

  const TrainOptions& options_;
  Progress& progress_;
  std::array<uint64_t, kCounts> counts_{};
  std::string first_fault_;
  std::string first_inner_root_;
  std::map<ptrdiff_t, Verdict> verdicts_;
};

/// Which portions of a round this rank takes. Every rank holds the findings of a whole round, so
/// memory bounds its size.
struct PortionShares {
  /// A collective.
  PortionShares(const TrainOptions& options, Communicator& ranks) {
    constexpr uint64_t kMostInRound = 64;
    constexpr uint64_t kMemoryPerPortion = uint64_t{32} << 20;
    const uint64_t memory = memory_limit_for(options, ranks.ranks_on_node()).bytes;
    const uint64_t room = std::clamp<uint64_t>(memory / kMemoryPerPortion, 1, kMostInRound);
    // The ranks must agree: on the most threads, and on the least room, whose complement is
    // largest.
    std::array<uint64_t, 2> largest{options.threads.value_or(ranks.cores()), ~room};
    ranks.max(largest);
    in_round = std::min(largest[0] * ranks.size(), ~largest[1]);
    first_own = in_round * ranks.rank() / ranks.size();
    own = in_round * (ranks.rank() + 1) / ranks.size() - first_own;
  }

  size_t in_round;
  size_t first_own;
  size_t own;
};

/// Reads a round of portions, and gives the written findings of this rank's own.
std::string examine_round(PortionReader& reader, const PortionShares& shares, ThreadPool& pool,
                          const std::function<Findings(const Portion&, Arena&)>& examine) {
  std::vector<Portion> own;
  Portion portion;
  for (size_t number = 0; number < shares.in_round && reader.next(portion); ++number) {
    if (number >= shares.first_own && own.size() < shares.own)
      own.push_back(std::exchange(portion, {}));
  }
  std::vector<Findings> findings(own.size());
  pool.run(own.size(),
           [&](size_t task, Worker& worker) { findings[task] = examine(own[task], worker.arena); });
  std::string written;
  for (const Findings& found : findings) found.write(written);
  return written;
}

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
  const ReadOptions reading = read_options_for(request, standard_input, progress);
  const PortionShares shares(options, ranks);
  AlsoReport report(options, progress);
  File scratch;
  std::optional<ThreadPool> pool;
  std::optional<AlsoFilter> filter;
  std::optional<PortionReader> reader;
  std::optional<CorpusWriter> writer;
  ranks.together([&] {
    pool.emplace(shares.own, kWalkArenaBytes);
    filter.emplace(inputs, options, progress);
    reader.emplace(request.source, reading);
    writer.emplace(scratch = File::scratch(), [&](uint64_t position) {
      return owns_training_sentence(position, options.shards, ranks);
    });
  });
  const auto examine = [&](const Portion& portion, Arena& arena) {
    return filter->examine(portion, reading, arena);
  };
  std::vector<char> all;
  do {
    std::string own;
    ranks.together([&] { own = examine_round(*reader, shares, *pool, examine); });
    ranks.all_gather<char>(own, all);
    ranks.together([&] {
      for (RecordCursor in({all.data(), all.size()}); !in.rest().empty();) {
        const Findings found = Findings::read(in);
        report.add(found);
        writer->add_part(found.encoded, found.place);
      }
      report_reading(writer->summary(), progress);
    });
  } while (!all.empty());

  std::unique_ptr<EncodedCorpus> corpus;
  ranks.together([&] {
    report.finish();
    writer->finish();
    corpus = std::make_unique<EncodedCorpus>(std::move(scratch));
    require_use(corpus->summary(), inputs.train->summary(), options);
  });
  return corpus;
}

}  // namespace arcmix
