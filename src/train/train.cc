#include "train/train.h"

#include "train/budget.h"
#include "train/data_checks.h"
#include "train/identity.h"
#include "train/model_design.h"
#include "train/output_checks.h"
#include "train/trainer.h"
#include "train/walk.h"

namespace arcmix {
namespace {

RunDefinition define_run(const Workload& work, TrainingInputs& inputs, Progress& progress) {
  RunDefinition run;
  run.identity = identify_run(work, inputs.own_templates);
  if (inputs.checkpoint) {
    RunDefinition saved = inputs.checkpoint->read_definition(work.train);
    require_same_run(saved, run.identity, work.options, inputs.checkpoint->name());
    return saved;
  }
  run.spec = design_model(work, inputs.own_templates, progress);
  run.plan = plan_within_budget(work, run.spec);
  return run;
}

void survey_corpus(const Workload& work, const Examples& examples, Communicator& ranks,
                   Progress& progress, RunDefinition& run) {
  const auto walk = [&](const Survey::Visit& visit) {
    ranks.together([&] {
      ThreadPool alone(1, kWalkArenaBytes);
      walk_sentences(work.train.sentences, "surveyed", progress, alone,
                     [&](uint64_t position, Worker& worker) {
                       if (!examples.owns(position)) return;
                       const auto sentence = examples.read_as_given(position, worker.arena);
                       if (sentence) visit(position, *sentence, worker.arena);
                     });
    });
  };
  for (const auto& [stage, recipe] : stage_recipes()) {
    if (!run.spec.has(stage) || recipe.survey == nullptr) continue;
    recipe.survey(work,
                  {walk, ranks, run.plan.mixing.max_weights, [&] { progress.pulse(); },
                   [&](std::string_view line) { progress.say(line); },
                   [&](std::string_view line) { progress.warn(line); }},
                  run.spec);
  }
}

}  // namespace

TrainOutcome train(TrainOptions options, Communicator& ranks, TrainingObserver& observer,
                   const StopToken& stop) {
  Progress progress(ranks.is_first() ? &observer : nullptr);
  require_agreement(steering_of(options), ranks);
  ranks.together([&] {
    if (ranks.is_first()) check_outputs(options, progress);
  });
  TrainingInputs inputs = load_inputs(options, ranks, progress);
  const Workload work = inputs.workload(options);

  RunDefinition run;
  std::optional<Examples> examples;
  ranks.together([&] {
    run = define_run(work, inputs, progress);
    check_data(work, run, ranks.size(), progress);
    examples.emplace(*inputs.train, run.spec, options, ranks);
  });
  require_agreement(everything_settled(run, options), ranks);

  const bool resumed = inputs.checkpoint != nullptr;
  const Resources resources = claim_resources(work, run, resumed, ranks, progress);
  if (options.dry_run) return TrainOutcome::kFinished;
  if (!resumed) survey_corpus(work, *examples, ranks, progress, run);

  std::optional<Trainer> trainer;
  ranks.together(
      [&] { trainer.emplace(options, inputs, *examples, run, resources, ranks, progress); });
  return trainer->run(stop) ? TrainOutcome::kFinished : TrainOutcome::kStopped;
}

}  // namespace arcmix
