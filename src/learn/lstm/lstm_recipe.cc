#include <atomic>

#include "learn/lstm/lstm_loss.h"
#include "learn/pruner/pruner_recipe.h"
#include "learn/recipe.h"
#include "stages/tagger/tagger.h"

namespace arcmix {
namespace {

/// Of the slots for features, at most one in so many has a row.
constexpr size_t kSlotsPerRow = 16;

/// By squaring, since `std::pow` may round differently on another machine.
double power(double base, uint64_t exponent) {
  double result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) result *= exponent % 2 == 1 ? base : 1;
  return result;
}

void randomise(Matrix<float> weights, float largest, Random& random) {
  for (size_t row = 0; row < weights.rows; ++row) {
    for (float& weight : weights.row(row)) {
      weight = (static_cast<float>(random.below(1 << 16)) / (1 << 15) - 1) * largest;
    }
  }
}

/// New tags, labels and features come after or among the earlier ones, and keep their random start.
void inherit_weights(const StoredModel& earlier, const InputRows& input_rows,
                     DenseWeights& weights) {
  Lstm lstm(earlier.spec);
  lstm.set_weights(earlier.weights.find(Lstm::kName)->second);
  for (size_t index = 0; index < kLstmLayers; ++index) {
    const Linear& from = lstm.network().layer(index);
    const Matrix<float> to = weights.layer(index);
    for (size_t row = 0; row < to.rows; ++row) {
      for (size_t i = 0; i < from.outputs(); ++i) to[row][i] = from.weight(row, i);
    }
  }
  for (size_t slot = 0; slot < input_rows.slots(); ++slot) {
    const std::optional<uint16_t> from = lstm.input_rows().row_of(slot);
    const std::optional<uint16_t> to = input_rows.row_of(slot);
    if (!from || !to) continue;
    std::ranges::transform(lstm.network().table().row(*from), weights.table()[*to],
                           [](int8_t value) { return value / Network::kRowUnit; });
  }
}

class LstmTrainer final : public StageTrainer, public NetworkTrainer {
 public:
  explicit LstmTrainer(const Pipeline& pipeline)
      : pipeline_(pipeline),
        model_(pipeline.spec()),
        lstm_(pipeline.stage<Lstm>()),
        loss_(pipeline),
        candidates_(model_.parses() ? std::make_unique<CandidateStore>(pipeline) : nullptr) {}

  const NetworkTrainer* network() const override { return this; }
  const NetworkShape& shape() const override { return lstm_.shape(); }

  void initialise(DenseWeights& weights, const StoredModel* earlier, uint64_t seed) const override {
    Random random({seed, hash64(Lstm::kName)});
    randomise(weights.table(), 0.05F, random);
    for (size_t index = 0; index < kLstmLayers; ++index) {
      const Matrix<float> layer = weights.layer(index);
      const float spread = index < kTagLayer ? 6 : 1;  // The outputs start small.
      randomise(layer.some_rows(0, layer.rows - 1),    // The last row has the biases.
                std::sqrt(spread / static_cast<float>(layer.rows)), random);
    }
    if (earlier != nullptr) inherit_weights(*earlier, lstm_.input_rows(), weights);
  }

  EpochCounts add_gradient(std::span<const Example> sentences, std::span<const uint32_t> draws,
                           const StageRun& run, const TrainedNetwork& network, Gradient& gradient,
                           Arena& arena) const override {
    BoundedList<LstmExample> examples(arena, sentences.size());
    for (size_t i = 0; i < sentences.size(); ++i) {
      const Example& sentence = sentences[i];
      if (varies_case(model_)) {
        vary_case(sentence.tokens, Random({draws[i], 1}), sentence.vocabulary, arena);
      }
      examples.push_back({&sentence, draws[i], draw_shown_tags(draws[i]), run.word_dropout});
    }
    return loss_.add_gradient(examples.items(), run.feature_dropout, network, gradient, arena);
  }

  /// The rate rises at first, and then falls evenly to nothing.
  DescentStep step_at(const StageRun& run, uint64_t step, uint64_t steps) const override {
    // Adam's. A row of the table has no momentum, as few steps touch it.
    constexpr double kFirstDecay = 0.9;
    constexpr double kSecondDecay = 0.98;
    constexpr float kSecondDecayOfRows = 0.95F;
    constexpr double kWeightDecayOfRows = 0.1;
    const auto done = static_cast<double>(step);
    const auto all = static_cast<double>(steps);
    const double share = std::min((done + 1) / std::min(100.0, all / 10 + 1), 1 - done / all);
    const double rate = share * run.settings.get<double>(StageRun::kRate);
    const double of_rows = share * run.settings.get<double>(StageRun::kRateOfRows);
    const double correction =
        std::sqrt(1 - power(kSecondDecay, step + 1)) / (1 - power(kFirstDecay, step + 1));
    const auto decay =
        static_cast<float>(1 - rate * run.settings.get<double>(StageRun::kWeightDecay));
    return {{static_cast<float>(rate * correction), static_cast<float>(kFirstDecay),
             static_cast<float>(kSecondDecay), decay},
            {static_cast<float>(of_rows), 0, kSecondDecayOfRows,
             static_cast<float>(1 - of_rows * kWeightDecayOfRows)}};
  }

  void score_dev(const DevSentence& sentence, StageCounts& counts, Arena& arena) const override {
    if (candidates_) {
      candidates_->score_dev(sentence, counts, arena);
    } else {
      pipeline_.annotate({.parse = false, .retag = true, .last_stage = Tagger::kName},
                         sentence.doc);
    }
    if (model_.tags()) sentence.add_tags_to(counts.tally, model_.schema.columns, arena);
  }

  /// It has no total, as the last epoch is the one that its rate was planned for.
  DevResult dev_result(const StageCounts& counts) const override {
    std::vector<DevScore> scores =
        dev_result_of(counts.tally, {Metric::kTags, Metric::kUpos, Metric::kFeats}).scores;
    if (candidates_) std::ranges::copy(candidates_->dev_scores(counts), std::back_inserter(scores));
    return {scores};
  }

  /// Under dropout it is about as unsure of a training sentence as it will be of a new one.
  void store_prediction(const Example& example, const StageRun& run, StageCounts& counts,
                        Arena& arena) override {
    constexpr uint32_t kWordDropout = 60;
    constexpr uint32_t kMoreDropout = 10;
    const LstmExample seen{&example, Random({example.position, 1}).next(),
                           model_.tags() ? ColumnSet() : model_.schema.columns, kWordDropout};
    const LstmPass pass(lstm_.input_rows(), lstm_.network(), {&seen, 1},
                        run.feature_dropout + kMoreDropout, false, arena);
    candidates_->store(example,
                       {&lstm_.network(), pass.states, pass.encoder.gain(), lstm_.shares()}, run,
                       counts, arena);
  }

  void recall_prediction(Example& example, Arena& arena) const override {
    candidates_->recall(example, arena);
  }

  SpillFile* predictions() override { return candidates_ ? &candidates_->file() : nullptr; }

 private:
  /// With a tagger, the input may have any of the tag columns, but most often has none.
  ColumnSet draw_shown_tags(uint32_t draw) const {
    constexpr uint32_t kPercentShown = 12;
    ColumnSet columns = model_.schema.columns;
    if (!model_.tags()) return columns;
    Random random({draw, 2});
    if (random.below(100) >= kPercentShown) return {};
    for (const Column column : {kUposColumn, kXposColumn, kFeatsColumn}) {
      if (random.below(4) == 0) columns.reset(column);
    }
    return columns;
  }

  const Pipeline& pipeline_;
  const ModelSpec& model_;
  const Lstm& lstm_;
  LstmLoss loss_;
  std::unique_ptr<CandidateStore> candidates_;  // Null without a parser.
};

size_t most_rows(const Lstm::Settings& settings) {
  return std::min(settings.slots.size() * 8 / kSlotsPerRow, InputRows::kMostRows);
}

void configure_lstm(const Tuning& tuning, ModelSpec& model) {
  const uint32_t width = tuning.work.lstm_width();
  if (width == 0 || tuning.work.earlier != nullptr) return;
  std::vector<std::string> attributes{"form",    "shape",   "prefix1", "prefix2", "prefix3", "stem",
                                      "suffix1", "suffix2", "suffix3", "suffix4", "suffix5"};
  if (!tuning.work.options.vectors.empty()) {
    attributes.insert(attributes.end(), {"cluster1", "cluster2"});
    if (tuning.work.options.tagger)
      attributes.insert(attributes.end(), {"guessed", "guess1", "guess2"});
  }
  const Lstm::Settings settings{
      .width = width,
      .input_size = std::min(width, 64U),
      .arc_size = width > 64 ? 64U : std::min(width, 32U),
      .label_size = width > 64 ? 48U : std::min(width, 32U),
      .shares = tuning.lstm_shares(),
      .attributes = attributes,
      .slots = std::vector<uint8_t>(tuning.lstm_rows() * kSlotsPerRow / 8)};
  model.stages.emplace(Lstm::kName, settings.record());
}

/// Gives a row to each feature that occurs three times, or to as many of the commonest as fit.
/// Training then meets about as many unknown words as new text will have.
void count_features(const Tuning& /*tuning*/, const CountingPass& pass, ModelSpec& model) {
  Lstm::Settings settings = Lstm::Settings::from(model.settings_of(Lstm::kName));
  const InputRows earlier(settings.attributes, settings.slots);
  std::vector<uint64_t> counts(earlier.slots());
  constexpr uint64_t kOften = 255;  // Counting stops here, so that threads seldom share a write.
  pass.walk_at_once([&](const Example& sentence, Worker& /*worker*/) {
    for (const Token& token : sentence.tokens) {
      const InputRows::Shown shown{true, model.schema.columns, sentence.is_from_also};
      earlier.for_each_slot(token, shown, [&](size_t slot) {
        if (const std::atomic_ref count(counts[slot]); count < kOften) ++count;
      });
    }
  });
  pass.ranks.sum(counts);
  std::array<size_t, kOften + 1> new_slots{};  // By their counts.
  for (size_t slot = 0; slot < counts.size(); ++slot) {
    if (!earlier.row_of(slot)) ++new_slots[std::min(counts[slot], kOften)];
  }
  constexpr uint64_t kFewest = 3;
  uint64_t least = kOften;
  size_t room = most_rows(settings) - earlier.rows();
  for (size_t rows = new_slots[least]; least > kFewest && rows + new_slots[least - 1] <= room;) {
    rows += new_slots[--least];
  }
  for (size_t slot = 0; slot < counts.size() && room > 0; ++slot) {
    if (counts[slot] < least || earlier.row_of(slot)) continue;
    settings.slots[slot / 8] |= 1 << slot % 8;
    --room;
  }
  model.stages.find(Lstm::kName)->second = settings.record();
}

/// The words of the longest sentences that an epoch has.
uint64_t most_words_in_a_step(const Workload& work, const StageRun& run) {
  const uint64_t repeats =
      run.draws ? (run.draws->train + run.draws->ramp) / work.train.sentences + 1 : 1;
  uint64_t words = 0;
  for (uint64_t room = run.batch(), length = work.options.max_length; length > 0; --length) {
    const uint64_t taken =
        std::min(room, repeats * work.train.sentences_by_length[length] +
                           (work.also ? work.also->sentences_by_length[length] : 0));
    words += taken * length;
    room -= taken;
  }
  return words;
}

NetworkBytes lstm_bytes(const Tuning& tuning, const ModelSpec& model, const StageRun& run,
                        unsigned threads) {
  const Lstm::Settings settings = Lstm::Settings::from(model.settings_of(Lstm::kName));
  const NetworkShape shape = settings.shape(model, most_rows(settings));
  const uint64_t longest = tuning.size.longest_usable;
  const uint64_t step_words = most_words_in_a_step(tuning.work, run);
  const size_t rows_of_a_word = settings.attributes.size() + InputRows::kMostForTags +
                                (model.has("vectors") ? InputRows::kForVector : 0);
  // Each output of a layer is held as a sum, a float, a gradient and half of a packed pair.
  constexpr size_t kBytesPerOutput = 10;
  size_t outputs = 0;
  for (const LayerShape layer : shape.layers) outputs += layer.outputs + layer.inputs / 2;
  const uint64_t group = kBytesPerOutput * outputs * std::max(longest, Rounds::kGroupWords);
  // The counts, in the counting pass, take less than the table does later.
  return {.training = DenseWeights::bytes_for(shape, threads, step_words, rows_of_a_word),
          .finished = shape.bytes() * 5 / 4 + 4 * settings.slots.size(),
          .arena = group + 8 * longest * longest};
}

}  // namespace

StageRecipe lstm_recipe() {
  return {.configure = configure_lstm,
          .make_trainer = make_trainer<LstmTrainer>,
          .count = count_features,
          .trains_before = "pruner",
          .network_bytes = lstm_bytes,
          .learns_from_arcs = true,
          .learns_from_tags = true,
          .completes_trees = true};
}

}  // namespace arcmix
