#include "learn/tuning.h"

#include <bit>

#include "base/resources.h"
#include "mixing/owned_weight.h"

namespace arcmix {
namespace {

// The sizes, in words, at which settings change.

/// An LSTM has seen so little here that the settings which go with it go no further.
constexpr uint64_t kTinyCorpus = 20'000;
/// Below this, a corpus loses accuracy by savings that cost a larger one next to none.
constexpr uint64_t kSmallCorpus = 100'000;
/// Most settings were chosen on treebanks of this size, and are scaled from it. A source of
/// `--also` that is larger no longer comes whole in every epoch.
constexpr uint64_t kUsualCorpus = 200'000;
/// From so many words of `--also` the pruner is surer, and the parser's higher orders know more.
constexpr uint64_t kHugeSecondSource = 1'000'000;
/// A run whose weights are thrown away need only make errors like those of the whole, so it takes
/// no more of a source than this.
constexpr uint64_t kEnoughForHeldOutRuns = 2'000'000;

struct BySize {
  uint32_t small;  // Below kSmallCorpus.
  uint32_t usual;
  uint32_t huge;  // With kHugeSecondSource.
};

struct StageTuning {
  std::string_view stage;
  std::optional<Preset> preset;  // The first row that fits counts.
  BySize epochs;                 // Before `Tuning::scaled`.
  BySize
      saved_share;  // It saves one in so many of the most weights, as fewer are faster to look up.
  BySize cost_percent;  // See StageRun.
  uint64_t most_also_words;
  double microseconds;  // For a word, on one thread.
};

constexpr std::optional<Preset> kAnyPreset;

// clang-format off
constexpr std::array<StageTuning, 12> kStageTunings{{
  // stage       preset             epochs     saved share   cost percent     most of --also  time
  {"tokeniser",  kAnyPreset,        {6, 6, 6}, {32, 32, 32}, {100, 100, 100}, 10'000'000,     3},
  {"vectors",    kAnyPreset,        {},        {},           {},              0,              0},
  {"lstm",       kAnyPreset,        {},        {},           {},              kAllWords,      34},
  {"tagger",     kAnyPreset,        {8, 6, 6}, {6, 6, 6},    {100, 50, 50},   kAllWords,      6},
  {"lemmatiser", kAnyPreset,        {4, 3, 3}, {32, 32, 32}, {100, 100, 100}, 1'000'000,      2},
  {"labeller",   Preset::kFast,     {2, 2, 2}, {32, 32, 32}, {100, 50, 50},   10'000'000,     3},
  {"labeller",   kAnyPreset,        {3, 3, 3}, {16, 32, 32}, {100, 50, 50},   10'000'000,     3},
  {"pruner",     Preset::kFast,     {1, 1, 1}, {48, 48, 48}, {100, 100, 100}, 2'000'000,      6},
  {"pruner",     kAnyPreset,        {2, 1, 1}, {32, 40, 40}, {100, 100, 100}, 2'000'000,      6},
  {"parser",     Preset::kFast,     {4, 4, 4}, {10, 10, 10}, {60, 100, 100},  kAllWords,      10},
  {"parser",     Preset::kStandard, {6, 6, 6}, {4, 8, 6},    {60, 100, 100},  kAllWords,      20},
  {"parser",     Preset::kAccurate, {6, 6, 6}, {4, 5, 5},    {60, 100, 100},  kAllWords,      50},
}};
// clang-format on

const StageTuning& tuning_row(std::string_view stage, Preset preset) {
  const auto* const row = std::ranges::find_if(kStageTunings, [&](const StageTuning& tuning) {
    return tuning.stage == stage && tuning.preset.value_or(preset) == preset;
  });
  if (row == kStageTunings.end()) fail("the stage {} has no tuning", stage);
  return *row;
}

constexpr uint32_t kUsualDropout = 10;  // In percent.

/// An LSTM that has seen little is right less often, and yet surer. So a setting that goes with it
/// moves from its value for a tiny corpus to that for a usual one, with the root of the words.
uint32_t between_sizes(uint64_t words, uint32_t for_tiny_corpus, uint32_t for_usual_corpus) {
  const uint64_t tiny = square_root(kTinyCorpus);
  const uint64_t usual = square_root(kUsualCorpus);
  const uint64_t own = std::clamp(square_root(words), tiny, usual);
  return (for_tiny_corpus * (usual - own) + for_usual_corpus * (own - tiny)) / (usual - tiny);
}

bool has_large_second_source(const Workload& work) {
  return work.also != nullptr && work.also->words > kUsualCorpus;
}

void set_training_beam(Beam beam, StageRun& run) {
  run.settings.set(StageRun::kTrainingHeads, uint64_t{beam.most_heads});
  run.settings.set(StageRun::kTrainingMargin, static_cast<uint64_t>(beam.margin));
}

}  // namespace

uint64_t Workload::inherited_weights() const {
  if (earlier == nullptr) return 0;
  size_t most = 0;
  for (const auto& [stage, weights] : earlier->weights) most = std::max(most, weights.size());
  return most;
}

uint32_t Workload::lstm_width() const {
  if (options.lstm || !options.tagger) return whole_blocks(options.lstm.value_or(0));
  if (options.preset == Preset::kAccurate) return 128;
  if (options.preset == Preset::kFast) return 32;
  return has_large_second_source(*this) ? 96 : 64;
}

uint32_t Workload::shards() const {
  return shards_for(options, train.sentences + (also ? also->sentences : 0));
}

DataSize::DataSize(const Workload& work, uint64_t most_also_words) {
  const auto add = [&](const CorpusSummary& source, uint64_t taken) {
    if (taken == 0) return;
    const auto share = [&](uint64_t count) {
      return static_cast<uint64_t>((__uint128_t{count} * taken + source.words - 1) / source.words);
    };
    sentences += share(source.sentences);
    words += taken;
    missing_heads += share(source.missing_heads);
    largest_record = std::max(largest_record, source.largest_record);
    for (uint32_t length = 1; length <= work.options.max_length; ++length) {
      usable_words += length * share(source.sentences_by_length[length]);
    }
    longest_usable = std::max(longest_usable, source.longest_up_to(work.options.max_length));
  };
  add(work.train, work.train.words);
  if (work.also != nullptr) {
    also_words = std::min(most_also_words, work.also->words);
    add(*work.also, also_words);
  }
  if (work.earlier != nullptr)
    earlier_words = work.earlier->provenance.training.number("words", 0, uint64_t{1} << 48);
}

DataSize DataSize::of_arcs_alone() const {
  DataSize size = *this;
  size.words -= std::exchange(size.missing_heads, 0);
  return size;
}

bool Tuning::is_small() const { return size.words < kSmallCorpus; }

bool Tuning::has_huge_second_source() const { return size.also_words >= kHugeSecondSource; }

/// The parser's time grows with the square of the heads that a word keeps, and with the third-order
/// parts of a small corpus with their cube. Where arcs may cross, a narrow beam costs accuracy.
Beam Tuning::pruner_beam(bool crossing) const {
  if (work.lstm_width() > 0) {
    return {between_sizes(arcs_learnt(), 8, 4),
            static_cast<Score>(between_sizes(arcs_learnt(), 140, 50)) * kOne / 10};
  }
  if (is(Preset::kAccurate)) return kWideBeam;
  Beam beam = crossing ? kWideBeam : Beam{is_small() ? 8U : 10U, 11 * kOne / 2};
  if (is(Preset::kFast)) beam = {10, 6 * kOne};
  if (has_huge_second_source()) beam.margin = 5 * kOne;
  return beam;
}

/// The arcs' own scores choose the shortlist. After a small corpus they put the right head further
/// behind the best, above all where arcs may cross, so the margin is wider there.
Score Tuning::arc_margin(bool crossing) const {
  if (is(Preset::kAccurate) || (is_small() && crossing)) return 3 * kOne;
  return has_huge_second_source() ? 9 * kOne / 4 : 2 * kOne;
}

/// Beside an LSTM that has seen enough, they are not worth the time that `fast` is meant to save.
bool Tuning::has_second_choices() const {
  return !is(Preset::kFast) || work.lstm_width() == 0 || is_small();
}

LstmShares Tuning::lstm_shares() const {
  const auto percent = [](uint32_t share) { return static_cast<Weight>(share) * kOne / 100; };
  return {.tags = percent(between_sizes(words_learnt(), 8, 18)),
          .arcs = percent(between_sizes(arcs_learnt(), 10, 36)),
          .labels = percent(between_sizes(arcs_learnt(), 12, 25))};
}

uint64_t Tuning::lstm_rows() const {
  return std::clamp<uint64_t>(std::bit_ceil(size.words), 1 << 11, 1 << 16);
}

uint64_t Tuning::block_length() const {
  constexpr uint64_t kFewestBlocks = 32;
  constexpr uint64_t kLongest = 100;
  return std::clamp<uint64_t>(size.sentences / kFewestBlocks, 1, kLongest);
}

/// A small corpus gets up to three times the epochs and the dropout that a large one gets, unless
/// it adds to an earlier model. `accurate` gets at least twice as much.
uint32_t Tuning::scaled(uint32_t for_large_corpus) const {
  if (work.earlier != nullptr) return for_large_corpus;
  const uint64_t tenths =
      std::clamp<uint64_t>(10 * kUsualCorpus / size.words, is(Preset::kAccurate) ? 20 : 10, 30);
  return static_cast<uint32_t>(for_large_corpus * tenths / 10);
}

/// How many weights a run saves. Dropping some gains a small model little speed, so it keeps a
/// larger share. Those of an earlier model come on top.
uint64_t Tuning::saved_weights(std::string_view stage, uint64_t share, uint64_t max_weights) const {
  constexpr uint64_t kSmallCap = 3'000'000;
  constexpr uint64_t kFewestSaved = 30'000;
  if (work.options.full_model) return max_weights;
  uint64_t own = max_weights - std::min(max_weights, work.inherited_weights());
  // Most of the weights that `--also` adds are needed only while learning, and slow parsing down.
  constexpr uint64_t kCapOfATreebank = 4'000'000;
  if (size.also_words > 0 && own > kCapOfATreebank)
    own = kCapOfATreebank + (own - kCapOfATreebank) / 8;
  const uint64_t saved =
      std::max(std::max(own, std::min(2 * own, kSmallCap)) / share, kFewestSaved);
  const size_t inherited = work.earlier ? work.earlier->weights.find(stage)->second.size() : 0;
  return std::min(saved + inherited, max_weights);
}

std::vector<StageRun> Tuning::runs_of(std::string_view stage, const ModelSpec& model,
                                      uint64_t max_weights) const {
  if (stage == "lstm") return {lstm_run(model)};
  if (stage == "vectors" || (stage == "pruner" && model.has("lstm"))) return {};
  const StageTuning& row = tuning_row(stage, work.options.chosen_preset());
  const auto pick = [&](BySize values) {
    if (is_small()) return values.small;
    return has_huge_second_source() ? values.huge : values.usual;
  };
  // Dropout pays only over many epochs, so `fast` has less.
  const uint32_t dropout = scaled(kUsualDropout) - (is(Preset::kFast) ? kUsualDropout : 0);
  StageRun run{.stage = std::string(stage),
               .epochs = scaled(pick(row.epochs)),
               .feature_dropout = dropout,
               .saved_weights = saved_weights(stage, pick(row.saved_share), max_weights),
               .cost_percent = pick(row.cost_percent)};
  // An LSTM that has seen so much knows what the smaller half of these weights would add.
  if (model.has("lstm") && has_huge_second_source() && (stage == "tagger" || stage == "parser"))
    run.saved_weights = saved_weights(stage, 2 * pick(row.saved_share), max_weights);
  // The perceptrons average all steps alike, as in the textbooks. Otherwise an epoch counts for at
  // most so many steps, which keeps a large corpus's sums in range.
  constexpr uint64_t kMostCountedSteps = 1 << 25;
  if (work.options.learner == Learner::kPassiveAggressive)
    run.most_averaging_weight = std::clamp<uint64_t>(kMostCountedSteps / size.sentences, 1, 256);
  // The fewer the new words, the more an earlier model would lose by following them all the way.
  constexpr uint64_t kWordsForAnEqualShare = 10'000;
  if (work.earlier != nullptr)
    run.earlier_share = std::min<uint64_t>(100 * kWordsForAnEqualShare / size.words, 200);

  if (stage == "pruner") {
    tune_pruner(run, words_learnt() < kSmallCorpus ? row.epochs.small : row.epochs.usual);
  } else if (stage == "parser") {
    run.word_dropout = dropout;
    run.epochs = parser_epochs(run.epochs, model.crossing);
  } else if (stage == "labeller") {
    run.word_dropout = dropout / 2;
    // A new label has to win over those that the earlier model would give the same words.
    if (work.earlier != nullptr && model.labels.size() > work.earlier->spec.labels.size()) {
      run.epochs = 8;
      run.earlier_share = 0;
    }
  } else {
    run.settings.set(StageRun::kBlockLength, block_length());  // These stages have a lexicon.
  }
  if (stage != "tagger") return {run};
  run.word_dropout = kUsualDropout;
  if (!model.parses() && !model.has("lemmatiser")) return {run};
  return with_folds(run, pick(row.epochs));
}

/// Jackknifing, so that later stages learn from tags with the errors that new text will have.
std::vector<StageRun> Tuning::with_folds(StageRun whole, uint32_t base_epochs) const {
  constexpr uint32_t kFolds = 4;
  const uint32_t half_the_epochs = scaled(base_epochs / 2);
  std::vector<StageRun> runs;
  for (uint32_t fold = 0; fold < kFolds; ++fold) {
    StageRun& run = runs.emplace_back(whole);
    run.epochs = half_the_epochs;
    run.held_out = {fold, kFolds, block_length()};
    run.feeds_later_runs = true;
  }
  if (work.earlier == nullptr && !is_small()) {
    whole.starts_from_folds = true;
    whole.earlier_share = 15;
    whole.epochs = has_huge_second_source() ? 8 : half_the_epochs;
  }
  runs.push_back(whole);
  return runs;
}

/// The pruner has no dropout, and averages all steps alike, which keeps more gold heads.
void Tuning::tune_pruner(StageRun& run, uint32_t base_epochs) const {
  run.epochs = base_epochs;
  run.feeds_later_runs = true;
  run.feature_dropout = 0;
  run.most_averaging_weight = 1;
  // The noise of a fixed step adds up over a corpus until it drowns what was learnt, so a large one
  // gets a smaller step. The floor keeps a step's shares from rounding to nothing.
  constexpr uint64_t kLargestStep = kOne / 4;
  constexpr uint64_t kSmallestStep = kOne / 64;
  run.settings.set(StageRun::kStepSize, std::clamp(kLargestStep * kUsualCorpus / words_learnt(),
                                                   kSmallestStep, kLargestStep));
  run.settings.set(StageRun::kIsBalanced, true);
  // A pruner is far surer of a small corpus than of new text, and would hide its hard cases.
  if (is_small() && !is(Preset::kFast)) set_training_beam(kWideBeam, run);
}

uint32_t Tuning::parser_epochs(uint32_t scaled_epochs, bool crossing) const {
  constexpr uint32_t kFewestUnlessFast = 8;
  constexpr uint32_t kMostIfProjective = 13;
  uint32_t epochs = is(Preset::kFast) ? scaled_epochs : std::max(scaled_epochs, kFewestUnlessFast);
  if (has_huge_second_source()) epochs = epochs * 3 / 2;  // Each draws only a part of the data.
  return is(Preset::kAccurate) || crossing ? epochs : std::min(epochs, kMostIfProjective);
}

StageRun Tuning::lstm_run(const ModelSpec& model) const {
  const auto words = static_cast<double>(size.words);
  // Beside an earlier model, the new words have their share of the usual epochs and rates.
  constexpr double kLeastRate = 0.0003;
  const double share = words / static_cast<double>(words_learnt());
  const auto shared = [&](double usual, double least) {
    return std::min(usual, std::max(usual * share, least));
  };
  // IEEE square roots are correctly rounded, so this is the same on every machine.
  double epochs = std::clamp(40 * std::sqrt(kUsualCorpus / words), 4.0, 80.0);
  // Each epoch draws only a part of `--also`.
  if (size.also_words > kUsualCorpus) {
    epochs *= static_cast<double>(
        std::clamp<uint64_t>(std::bit_floor(square_root(size.words / kUsualCorpus)), 2, 8));
  }
  // A wider network overfits sooner, unless it has much more data.
  const uint32_t width = work.lstm_width();
  uint32_t dropout = between_sizes(words_learnt(), 28, 15);
  if (width < 64) dropout -= 7;
  if (width > 64 && !has_large_second_source(work)) dropout += 8;

  StageRun run{.stage = "lstm",
               .epochs = static_cast<uint32_t>(shared(epochs, 10)),
               .feeds_later_runs = model.parses(),
               .feature_dropout = dropout,
               .word_dropout = 45};
  const uint64_t batch = lstm_batch(run);
  run.settings.set(StageRun::kBatch, batch);
  // A wider network needs a smaller rate, unless its steps are large and so less noisy.
  const double steadiness = std::sqrt(std::max(static_cast<double>(batch) / 32, 1.0));
  const double damping = std::min(steadiness * 64 / std::max(width, 64U), 1.0);
  run.settings.set(StageRun::kRate,
                   shared(between_sizes(words_learnt(), 15, 25) * 0.001, kLeastRate) * damping);
  // A rare row moves as far in a large batch as in a small one, while the layers take fewer steps.
  // So the rows slow down there, or they would learn a treebank by heart, above all in many epochs.
  const double of_rows = is_small() ? 0.002 : size.words < 2 * kUsualCorpus ? 0.0005 : 0.001;
  run.settings.set(StageRun::kRateOfRows, shared(of_rows, kLeastRate));
  run.settings.set(StageRun::kWeightDecay, 0.04);
  set_training_beam({10, static_cast<Score>(between_sizes(arcs_learnt(), 16, 12)) * kOne}, run);
  return run;
}

/// The largest that leaves enough steps, since more sentences in a step give work to more cores and
/// take fewer trips across the network. A large second source has more to teach, and gets more
/// steps.
uint64_t Tuning::lstm_batch(const StageRun& run) const {
  constexpr uint64_t kEnoughSteps = 3500;
  if (is_small()) return 8;
  const uint64_t batch = has_large_second_source(work)
                             ? run.epochs * draws_of(run, kAllWords).slots() / (2 * kEnoughSteps)
                             : run.epochs * size.sentences / kEnoughSteps;
  return std::clamp<uint64_t>(std::bit_floor(batch), 32, 1024);
}

/// It learns from half of the data, or of a sample of it, for a quarter of the epochs.
StageRun Tuning::for_calibration(StageRun run) const {
  run.is_for_calibration = true;
  run.held_out = {1, 2, Tuning(work, 0).block_length()};
  if (std::max(work.train.words, work.also ? work.also->words : 0) > kEnoughForHeldOutRuns)
    run.sample_words = kEnoughForHeldOutRuns;
  run.epochs = (run.epochs + 3) / 4;
  return run;
}

Draws Tuning::draws_of(const StageRun& run, uint64_t most_words) const {
  if (run.held_out) most_words = std::min(most_words, kEnoughForHeldOutRuns);
  // The words that an epoch draws grow with the root of the source's size, but all epochs together
  // make at least one pass.
  const uint64_t words = work.also->words;
  const auto in_each = static_cast<uint64_t>(std::sqrt(kUsualCorpus * static_cast<double>(words)));
  const uint64_t drawn =
      std::min(std::clamp(run.epochs * in_each, words, run.epochs * words), most_words);
  const auto sentences = static_cast<uint64_t>(__uint128_t{work.also->sentences} * drawn / words);

  // A model that sees a small treebank more often in an epoch learns it by heart, and learns less
  // from the other source.
  constexpr uint64_t kMostRepeats = 2;
  Draws draws{};
  draws.also = (sentences + run.epochs - 1) / run.epochs;
  draws.train =
      std::clamp(draws.also * 2 / 5, work.train.sentences, kMostRepeats * work.train.sentences);
  // Last epochs that favour a small treebank would undo what the other source taught.
  draws.ramp = work.train.words < kSmallCorpus ? 0 : std::min(draws.train, draws.also);
  return draws;
}

/// It grows with the corpus, as the chances to gather change do, up to two or three
/// passive-aggressive steps at half a million words.
Weight Tuning::mixing_threshold() const {
  constexpr uint64_t kWordsPerUnit = 4096;
  if (work.options.learner != Learner::kPassiveAggressive) return 1;
  return static_cast<Weight>(
      std::clamp<uint64_t>(size.words / kWordsPerUnit, 1, OwnedWeight::kPendingLimit));
}

uint64_t Tuning::weight_cap() const {
  // Past this, more weights collide than they are worth.
  constexpr uint64_t kLargestCap = uint64_t{1} << 24;
  // Fitted to the keys that the parser changes, on treebanks of several sizes.
  const uint64_t keys = 4 * size.usable_words + 7000 * square_root(size.usable_words);
  return std::clamp(is(Preset::kAccurate) ? 2 * keys : keys, kSmallestDefaultCap, kLargestCap);
}

uint64_t most_words_from_also(std::string_view stage) {
  return tuning_row(stage, Preset::kStandard).most_also_words;
}

/// A round stays a small part of the data, since shards learn nothing from each other during one.
/// Past a usual treebank's length it grows more slowly. Powers of two divide the shards evenly.
uint64_t default_round_length(uint64_t sentences) {
  constexpr uint64_t kShortest = 8;
  constexpr uint64_t kUsual = 128;
  constexpr uint64_t kLongest = 1024;
  constexpr uint64_t kShortRoundsPerEpoch = 90;
  constexpr uint64_t kLongRoundsPerEpoch = 256;
  return std::bit_floor(std::clamp<uint64_t>(
      sentences / kLongRoundsPerEpoch,
      std::clamp(sentences / kShortRoundsPerEpoch, kShortest, kUsual), kLongest));
}

/// Each sentence of a round gets a shard of its own, which gives work to the most threads. A shard
/// that takes several steps in a round is also slower by half, as it looks up its own updates. But
/// each shard needs room for its changes, so a user who limits memory gets fewer.
uint32_t shards_for(const TrainOptions& options, uint64_t sentences) {
  constexpr uint64_t kFewest = 64;
  constexpr uint64_t kMemoryPerShard = 4 * kMebibyte;
  constexpr uint64_t kWeightsPerShard = 65'536;
  if (options.shards) return *options.shards;
  // A round that the user has chosen may be long, and those lose accuracy as shards are added.
  if (options.mix_every) return kFewest;
  // With `--max-weights`, the model must not depend on `--memory`.
  const uint64_t room = options.max_weights ? *options.max_weights / kWeightsPerShard
                                            : options.memory.value_or(UINT64_MAX) / kMemoryPerShard;
  return std::max(std::min(default_round_length(sentences), std::bit_floor(room)), kFewest);
}

/// The table's times are for an LSTM of width 64, and for a parser without one. With one, the
/// parser has far fewer heads to choose among.
double microseconds_per_word(std::string_view stage, const Workload& work) {
  const double usual = tuning_row(stage, work.options.chosen_preset()).microseconds;
  if (stage == "lstm") return usual * std::max(work.lstm_width(), 32U) / 64;
  return stage == "parser" && work.lstm_width() > 0 ? usual / 3 : usual;
}

}  // namespace arcmix
