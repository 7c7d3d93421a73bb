// What a stage is to training: a recipe that adds it to a model, and a trainer for its runs.
#pragma once

#include "base/hash.h"
#include "base/reporter.h"
#include "doc/doc.h"
#include "eval/tally.h"
#include "format/encoded_corpus.h"
#include "learn/tuning.h"
#include "mixing/rounds.h"
#include "model/pipeline.h"
#include "stages/model_spec.h"

namespace arcmix {

class SpillFile;

/// A training sentence, with the predictions of earlier runs in place of what they predict.
struct Example {
  uint64_t position;
  std::span<Token> tokens;   // A tree has one root.
  std::string_view spacing;  // For `read_excerpt`.
  Vocabulary& vocabulary;
  bool is_from_also = false;
  Candidates candidates{};
  ConstTree target{};  // The best tree that the candidates allow.
  /// Empty unless the tree is partial. The tokens then have the heads of `target`, the pruner's
  /// guess at the whole, and this has kAnyHead wherever it guessed.
  ConstTree given{};
  /// Empty unless the tokens have been put in another case.
  std::span<const Lexeme*> as_written{};
};

/// A sentence of the dev data.
struct DevSentence {
  std::span<Token> tokens() const { return doc.sentences()[0].tokens; }
  void add_to(Tally& tally, Arena& arena) const {
    tally.add(gold, rows_of(tokens(), arena), convention);
  }
  /// A tagger is scored only on the `columns` that it predicts.
  void add_tags_to(Tally& tally, ColumnSet columns, Arena& arena) const;

  std::span<Row> gold;
  Doc& doc;  // It starts as a copy of `gold`.
  std::string_view spacing;
  Convention convention;
};

/// One step of a run.
struct Step {
  /// The perceptrons get no regularisation, and so learn as the textbooks say.
  Regularisation regularisation() const;

  const StageRun& run;
  Learner learner;
  uint64_t epoch;  // From 0.
  uint32_t draw;   // A random number that picks what is dropped.
  const ShardView& weights;
};

/// Counts that add up over sentences, threads and ranks. A stage uses whichever it needs.
struct StageCounts {
  void add(StageCounts& more);
  void sum_over(Communicator& ranks);

  Tally tally;
  std::array<uint64_t, 8> own{};
};

struct DevScore {
  std::string_view name;
  std::string_view title;
  double value;
};

struct DevResult {
  std::vector<DevScore> scores;
  uint64_t total = 0;  // The epoch with the highest is kept, and of equals the last.
};

/// The scores for those `metrics` that the data allows, with their right answers as the total.
DevResult dev_result_of(const Tally& tally, std::initializer_list<Metric> metrics);

/// How a stage learns if its weights are a network. It sees the data as it is given, without the
/// predictions of earlier runs.
class NetworkTrainer {
 public:
  virtual ~NetworkTrainer() = default;

  virtual const NetworkShape& shape() const = 0;
  /// `earlier` may be null.
  virtual void initialise(DenseWeights& weights, const StoredModel* earlier,
                          uint64_t seed) const = 0;
  /// Adds the gradient for some sentences, the longest first, each with a random number. Threads
  /// call it at once.
  virtual EpochCounts add_gradient(std::span<const Example> sentences,
                                   std::span<const uint32_t> draws, const StageRun& run,
                                   const TrainedNetwork& network, Gradient& gradient,
                                   Arena& arena) const = 0;
  /// `step` counts from 0, and the run has `steps` in all.
  virtual DescentStep step_at(const StageRun& run, uint64_t step, uint64_t steps) const = 0;
};

/// How a stage learns. Threads call every method at once, on different sentences.
class StageTrainer {
 public:
  virtual ~StageTrainer() = default;

  // A stage overrides either `learn` or `network`.
  virtual Update learn(const Example& /*example*/, const Step& /*step*/, Arena& /*arena*/) const {
    return {};
  }
  virtual const NetworkTrainer* network() const { return nullptr; }

  /// Runs the pipeline as far as this stage on the sentence's Doc, and counts how it did.
  virtual void score_dev(const DevSentence& sentence, StageCounts& counts, Arena& arena) const = 0;
  virtual DevResult dev_result(const StageCounts& counts) const = 0;

  // A stage whose runs feed later ones has these too.

  /// Applies the finished run, whose weights are in the pipeline, and keeps the result on disk.
  virtual void store_prediction(const Example& /*example*/, const StageRun& /*run*/,
                                StageCounts& /*counts*/, Arena& /*arena*/) {}
  /// What the user should know, from the counts of all stored predictions.
  virtual std::optional<std::string> warning(const StageCounts& /*counts*/) const { return {}; }
  /// Throws if what is stored does not fit the sentence, as it may have come from a checkpoint.
  virtual void recall_prediction(Example& /*example*/, Arena& /*arena*/) const {}
  /// Where they are kept, by the sentences' positions.
  virtual SpillFile* predictions() { return nullptr; }
};

/// A pass over the training data before any run, for what a stage learns by counting.
struct CountingPass {
  using Visit = std::function<void(const Example& sentence, Worker& worker)>;

  /// A collective. Calls `visit` with each of this rank's sentences, on all threads at once.
  void walk_at_once(const Visit& visit) const { walk_sample(also_words, visit); }
  /// A collective. Calls `visit` with one sentence at a time, in any order. It is for a count that
  /// costs less than reading the words.
  void walk(const std::function<void(const Example&)>& visit) const;
  /// A pass over `--train` alone, for counting what sets a convention.
  CountingPass without_also() const;

  std::function<void(uint64_t also_words, const Visit& visit)> walk_sample;
  uint64_t also_words;  // The size of the sample of `--also` that its walks see.
  ThreadPool& pool;
  Communicator& ranks;
  uint64_t max_weights;  // The run's cap, which bounds what a counting pass keeps too.
  Reporter& reporter;
  /// On the first rank: keeps the hash of a file that was read, for a resumed run to compare.
  std::function<void(std::string_view name, uint64_t hash)> note_fingerprint;
};

struct CountingBytes {
  uint64_t counting = 0;  // Given back before the weights take their memory.
  uint64_t kept = 0;      // All copies of its result.
};

struct NetworkBytes {
  uint64_t training = 0;  // While its run lasts.
  uint64_t finished = 0;  // Each copy of its result.
  uint64_t arena = 0;     // On each thread.
};

struct StageRecipe {
  /// Adds the stage to `model` if it is to have it, with its settings. A model from --init-model
  /// may have it already.
  void (*configure)(const Tuning& tuning, ModelSpec& model);
  /// Null for a stage that learns by its counting pass alone.
  std::unique_ptr<StageTrainer> (*make_trainer)(const Pipeline& pipeline);
  void (*count)(const Tuning& tuning, const CountingPass& pass, ModelSpec& model) = nullptr;
  /// Stages train in the order in which they run, unless one names another here.
  std::string_view trains_before{};
  /// Null if its counting pass takes next to no memory.
  CountingBytes (*counting_bytes)(const Tuning& tuning, uint64_t max_weights) = nullptr;
  /// Null unless its weights are a network.
  NetworkBytes (*network_bytes)(const Tuning& tuning, const ModelSpec& model, const StageRun& run,
                                unsigned threads) = nullptr;
  /// Its settings follow the number of arcs, and it takes part in the runs for calibration.
  bool learns_from_arcs = false;
  /// In a model with a tagger, words without heads teach it too.
  bool learns_from_tags = false;
  /// It guesses what partial trees lack, so with those it trains before all that need whole ones.
  bool completes_trees = false;
  /// It learns nothing from `--also` unless that has one of these columns, if it names any.
  ColumnSet needs_from_also{};
  /// It learns nothing from `--also` unless that has kept its spacing.
  bool learns_from_spacing = false;
};

/// A stage and its recipe.
struct NamedRecipe : StageRecipe {
  /// Whether its settings follow the arcs, and not all words.
  bool counts_arcs(const Workload& work) const {
    return learns_from_arcs && !(learns_from_tags && work.options.tagger);
  }
  /// The most words that one of its runs draws from `--also`; 0 if that cannot teach it.
  uint64_t also_words(const Workload& work) const;
  Tuning tuning_for_counting(const Workload& work) const {
    return Tuning(work, std::min(also_words(work), kMostCountedFromAlso));
  }

  std::string_view stage;
};

template <class Concrete>
std::unique_ptr<StageTrainer> make_trainer(const Pipeline& pipeline) {
  return std::make_unique<Concrete>(pipeline);
}

#define ARCMIX_DECLARE_RECIPE(name) StageRecipe name##_recipe();
ARCMIX_STAGES(ARCMIX_DECLARE_RECIPE)
#undef ARCMIX_DECLARE_RECIPE

/// The recipes of all stages, in the order in which they train.
std::span<const NamedRecipe> stage_recipes();
const StageRecipe& recipe_of(const StageRun& run);

/// Some people write without capitals, and some with nothing else.
enum class LetterCase : uint8_t { kAsWritten, kLower, kUpper };

inline bool varies_case(const ModelSpec& model) {
  return model.has("tokeniser") && model.alphabet->is_stored();
}

inline LetterCase draw_letter_case(Random& random) {
  const uint32_t draw = random.below(100);
  return draw < 7 ? LetterCase::kLower : draw < 10 ? LetterCase::kUpper : LetterCase::kAsWritten;
}

inline std::string in_case(std::string_view text, LetterCase wanted, const CharacterTable& table) {
  std::string changed;
  for (; !text.empty(); text.remove_prefix(decode(text).bytes)) {
    const int32_t letter = decode(text).character;
    append_utf8(wanted == LetterCase::kUpper ? table.upper(letter) : table.lower(letter), changed);
  }
  return changed;
}

/// Puts a share of the sentences in another case, and then returns the words as they were.
inline std::span<const Lexeme*> vary_case(std::span<Token> tokens, Random random,
                                          Vocabulary& vocabulary, Arena& arena) {
  const LetterCase wanted = draw_letter_case(random);
  if (wanted == LetterCase::kAsWritten) return {};
  BoundedList<const Lexeme*> as_written(arena, tokens.size());
  for (Token& token : tokens) {
    const Lexeme& word = *token.lexeme;
    as_written.push_back(&word);
    token.lexeme = &vocabulary.lexeme(in_case(word.text, wanted, word.alphabet->characters()));
  }
  return as_written.items();
}

}  // namespace arcmix
