#include "train/run/train.h"

#include "cluster/launch.h"
#include "learn/walk.h"
#include "stages/tokeniser/tokeniser.h"
#include "train/data/inputs.h"
#include "train/plan/checkpoint.h"
#include "train/plan/planning.h"

namespace arcmix {
namespace {

/// A model is bound by the terms of one that it starts from. It has none of that one's scores.
std::string card_for(const Workload& work, Card card) {
  card.scores.clear();
  if (work.earlier != nullptr) {
    Card earlier = Card::stored(work.earlier->spec.card, work.options.init_model).value_or(Card());
    if (earlier.sources.empty() && !card.sources.empty()) earlier.sources = {{"an earlier model"}};
    if (card.language.empty()) card.language = earlier.language;
    if (card.sources.empty() && !earlier.sources.empty()) card.sources = {{"further data"}};
    for (const Card::Source& source : earlier.sources) {
      if (std::ranges::count(card.sources, source) == 0) card.sources.push_back(source);
    }
  }
  return card.json();
}

RunDefinition define_run(const Workload& work, TrainingInputs& inputs, Reporter& reporter) {
  RunDefinition run;
  run.identity = identify_run(work, inputs.own_templates);
  uint64_t exceptions = 0;
  for (const std::string& line : inputs.exceptions) exceptions = hash64(line, exceptions);
  run.identity.set("exceptions.fingerprint", exceptions == 0 ? Record::Value() : exceptions);
  if (inputs.checkpoint) {
    RunDefinition saved = inputs.checkpoint->read_definition(work.train);
    require_same_run(saved, run.identity, work.options, inputs.checkpoint->name());
    if (!work.options.card.empty()) saved.spec.card = card_for(work, inputs.card);
    return saved;
  }
  run.spec = design_model(work, inputs.own_templates, reporter);
  run.spec.card = card_for(work, inputs.card);
  if (!work.options.exceptions.empty())
    WholeTokens::add(inputs.exceptions, run.spec, work.options.init_model);
  run.plan = plan_within_budget(work, run.spec);
  return run;
}

void count_corpus(const Workload& work, const Examples& examples, unsigned threads,
                  Communicator& ranks, RunReporter& reporter, RunDefinition& run) {
  const TimeEstimate estimate(work, run.plan);
  const Lexicographer no_lexicons;
  ThreadPool pool(threads, kWalkArenaBytes);
  const auto walk = [&](uint64_t also_words, const CountingPass::Visit& visit) {
    reporter.begin_step(estimate.of_counting(also_words), estimate.of_runs(run.plan.runs));
    ranks.fail_as_one([&] {
      const Inventory inventory(run.spec.schema, run.spec.analyses, run.spec.labels,
                                run.spec.alphabet);
      DocPool docs(pool, inventory, no_lexicons);
      const auto [train, also] = examples.sources();
      walk_sentences(
          train + (also_words > 0 ? also : 0), "counted", reporter, pool,
          [&](uint64_t position, Worker& worker) {
            if (!examples.owns(position)) return;
            if (examples.is_from_also(position) && !examples.is_in_sample(position, also_words))
              return;
            Doc doc = docs.doc_for(worker);
            const std::optional<Example> sentence = examples.read_as_given(position, doc);
            if (sentence) visit(*sentence, worker);
          });
    });
  };
  CountingPass pass{walk,
                    0,
                    pool,
                    ranks,
                    run.plan.mixing.max_weights,
                    reporter,
                    [&](std::string_view name, uint64_t hash) { run.identity.set(name, hash); }};
  if (work.earlier == nullptr) run.spec.alphabet = std::make_shared<Alphabet>(count_alphabet(pass));
  for (const NamedRecipe& recipe : stage_recipes()) {
    if (!run.spec.has(recipe.stage) || recipe.count == nullptr) continue;
    const Tuning tuning = recipe.tuning_for_counting(work);
    pass.also_words = tuning.size.also_words;
    recipe.count(tuning, pass, run.spec);
  }
}

/// Copies that are not one job would all write the same files.
void require_own_files(const TrainOptions& options) {
  const LaunchedCopies copies = launched_copies();
  if (copies.count <= 1 || options.dry_run) return;
  for (const std::string& path : {options.model, options.checkpoint, options.log}) {
    if (path.empty() || copies.owns(path)) continue;
    refuse_copies(copies, fmt::format("and each would train alone and write {}; start just one, or "
                                      "put the copy's number in that name",
                                      path));
  }
}

bool carry_out(TrainOptions& options, Communicator& ranks, RunReporter& reporter,
               const StopToken& stop) {
  require_agreement(control_options(options), ranks);
  ranks.fail_as_one([&] {
    if (ranks.size() == 1) require_own_files(options);
    if (ranks.is_first()) check_outputs(options, reporter);
  });
  ranks.fail_as_one([&] { choose_parts(options, reporter); });
  require_agreement(control_options(options), ranks);  // A folder may have given dev data.
  TrainingInputs inputs = load_inputs(options, ranks, reporter);
  const Workload work = inputs.workload(options);

  RunDefinition run;
  std::optional<Examples> examples;
  ranks.fail_as_one([&] {
    run = define_run(work, inputs, reporter);
    if (inputs.checkpoint && ranks.is_first()) {
      require_same_vectors(run, options, inputs.checkpoint->name(), reporter);
    }
    check_data(work, run, ranks.size(), reporter);
    examples.emplace(inputs, run.spec, options, ranks);
  });
  require_agreement(planned_settings(run, options), ranks);

  const bool resumed = inputs.checkpoint != nullptr;
  const Resources resources = claim_resources(work, run, resumed, ranks, reporter);
  if (options.dry_run) return true;
  if (!resumed) count_corpus(work, *examples, resources.memory.threads, ranks, reporter, run);

  reporter.leave_stopping_to_the_trainer();
  std::optional<Trainer> trainer;
  ranks.fail_as_one(
      [&] { trainer.emplace(options, inputs, *examples, run, resources, ranks, reporter); });
  return trainer->run(stop);
}

}  // namespace

bool train(TrainOptions options, Communicator& ranks, Reporter& reporter, const StopToken& stop) {
  RunReporter own(reporter, ranks.is_first(), options.dry_run, stop);
  try {
    return carry_out(options, ranks, own, stop);
  } catch (const SharedFailure&) {
    if (!ranks.any(own.has_stopped())) throw;
    return false;
  }
}

}  // namespace arcmix
