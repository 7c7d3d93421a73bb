#include "train/job.h"

#include <filesystem>

#include "base/atomic_file.h"
#include "base/byte_size.h"
#include "base/hash.h"
#include "eval/tally.h"
#include "train/data_checks.h"
#include "train/describe.h"
#include "train/load_corpus.h"
#include "train/walk.h"

namespace arcmix {
namespace {

std::string yes_or_no(bool value) { return value ? "yes" : "no"; }

std::string fingerprint(uint64_t hash) { return fmt::format("fingerprint {:016x}", hash); }

std::string identify(const EncodedCorpus* corpus) {
  if (corpus == nullptr) return "none";
  const CorpusSummary& summary = corpus->summary();
  return fmt::format("{} sentences, {} words, {}", summary.sentences, summary.words,
                     fingerprint(summary.fingerprint));
}

}  // namespace

Job::Job(TrainOptions given, Cluster& ranks, Progress& reporter)
    : options(std::move(given)), cluster(ranks), progress(reporter) {
  // These decide which collectives follow, so they are compared before anything else.
  require_agreement({{"--dev", yes_or_no(!options.dev.empty())},
                     {"--init-model", yes_or_no(!options.init_model.empty())},
                     {"--checkpoint", yes_or_no(!options.checkpoint.empty())},
                     {"--resume", yes_or_no(options.resume)},
                     {"--dry-run", yes_or_no(options.dry_run)},
                     {"--save-every", std::to_string(options.save_every)}});
  cluster.together([&] {
    if (cluster.is_first()) check_outputs();
    if (options.features.empty()) return;
    own_templates_ = TemplateSet::parse(read_small_file(options.features, kMostTemplateFileBytes),
                                        options.features);
    if (own_templates_->text().empty()) fail("{}: there are no templates", options.features);
  });
  if (!options.init_model.empty()) {
    const File file = cluster.share_file(options.init_model);
    cluster.together([&] {
      earlier_model = std::make_unique<ModelData>(load_model(file));
      inherit_options(earlier_model->description, options);
    });
  }
  std::error_code unreadable;
  const bool found = options.resume && (std::filesystem::exists(options.checkpoint, unreadable) ||
                                        static_cast<bool>(unreadable));
  if (cluster.share_text(yes_or_no(found)) == "yes") {
    File file = cluster.share_file(options.checkpoint);
    cluster.together([&] { checkpoint = std::make_unique<CheckpointReader>(std::move(file)); });
  }

  load_corpora();
  cluster.together([&] {
    report_corpus();
    identify_run();
    check_data();
  });
  Settings compared = run.settings;
  compared.emplace_back("--epochs", std::to_string(courses.back().epochs));
  compared.emplace_back("--max-weights, or the --memory that sets it",
                        std::to_string(run.max_weights));
  compared.emplace_back("arcmix version",
                        fingerprint(hash64(ARCMIX_VERSION, hash64(run.model.templates.text()))));
  require_agreement(compared);
  cluster.together([&] { plan_memory(); });
  if (!options.dry_run && !checkpoint && run.model.has(Stage::kPruner)) limit_arc_lengths();
}

Planner Job::planner() const {
  return {options, train->summary(), dev ? dev->summary().longest : 0, run.model, schedule()};
}

/// A path that cannot be written should show now, not after hours of training.
void Job::check_outputs() const {
  std::vector<std::string> used = list_files(options.train);
  for (std::string& path : list_files(options.dev)) used.push_back(std::move(path));
  used.insert(used.end(), {options.features, options.config});
  require_distinct(options.model, used);  // It may replace the model that it started from.
  used.insert(used.end(), {options.model, options.init_model});
  for (const std::string& output : {options.checkpoint, options.log}) {
    require_distinct(output, used);
    used.push_back(output);
  }
  for (const std::string& output : {options.model, options.checkpoint}) {
    if (output.empty() || options.dry_run) continue;
    const AtomicFile trial(output);
    trial.require_seekable();
  }
  std::error_code absent;
  const uintmax_t bytes = std::filesystem::file_size(options.checkpoint, absent);
  if (options.resume || absent || bytes == 0) return;
  if (!is_kind(File::open(options.checkpoint), FileKind::kCheckpoint)) {
    fail<UsageError>("{}: this file is not a checkpoint, and --checkpoint would destroy it",
                     options.checkpoint);
  }
  progress.warn(options.checkpoint + " will be replaced; --resume would carry on from it");
}

void Job::load_corpora() {
  CorpusRequest request{options.train, options.format,
                        options.tagger_only ? Heads::kTreeIfAny : Heads::kTree,
                        options.skip_invalid};
  train = load_corpus(
      request, [&](uint64_t position) { return owns_sentence(position); }, cluster, progress);
  schedule_ = std::make_unique<Schedule>(options, train->summary().sentences);
  if (options.dev.empty()) return;
  request.paths = options.dev;
  dev = load_corpus(
      request, [&](uint64_t position) { return owns_dev(position); }, cluster, progress);
}

void Job::report_corpus() const {
  const CorpusSummary& corpus = train->summary();
  progress.say(fmt::format("{} sentences, {} words, in {} shards on {} rank{}", corpus.sentences,
                           corpus.words, schedule().shards, cluster.size(),
                           cluster.size() == 1 ? "" : "s"));
  if (cluster.size() > schedule().shards) {
    progress.warn(fmt::format("there are more ranks than shards, so {} will have no sentences{}",
                              cluster.size() - schedule().shards,
                              options.shards < corpus.sentences ? "; raise --shards" : ""));
  }
}

void Job::check_data() const {
  check_sentences(train->summary(), options, progress);
  check_columns(train->summary(), run.model, progress);
  if (dev) check_dev(dev->summary(), options.dev.front(), run.model, progress);
}

void Job::identify_run() {
  const uint64_t round = schedule().round_steps * schedule().round_shards;
  const Settings shown{
      {"--preset", std::string(kPresetNames[index_of(options.preset)])},
      {"--features", own_templates_ ? fingerprint(hash64(own_templates_->text())) : "none"},
      {"--init-model", earlier_model ? fingerprint(earlier_model->checksum) : "none"},
      {"--tagger", yes_or_no(options.tagger)},
      {"--tagger-only", yes_or_no(options.tagger_only)},
      {"--learner", std::string(kLearnerNames[index_of(options.learner)])},
      {"--seed", std::to_string(options.seed)},
      {"--shards", std::to_string(options.shards)},
      {"--mix-every", options.mix_every == kMixEveryEpoch ? "epoch" : std::to_string(round)},
      {"--mixing", std::string(kMixingNames[index_of(options.mixing)])},
      {"--max-length", std::to_string(options.max_length)},
      {"--projective", yes_or_no(options.projective)},
      {"--full-model", yes_or_no(options.full_model)}};
  run.settings = {{"--train data", identify(train.get())}, {"--dev data", identify(dev.get())}};
  if (dev) {
    const Convention convention = usual_convention(dev->summary().format);
    run.settings.emplace_back("--dev format's convention", kConventionNames[index_of(convention)]);
  }
  run.settings.insert(run.settings.end(), shown.begin(), shown.end());

  if (checkpoint) {
    check_checkpoint();
    run = checkpoint->run();
  } else {
    run.model = describe_model(options, train->summary(), own_templates_,
                               earlier_model ? &earlier_model->description : nullptr);
    run.model.training = {{"sentences", std::to_string(train->summary().sentences)},
                          {"words", std::to_string(train->summary().words)}};
    for (const auto& [name, value] : shown) run.model.training.emplace_back(name.substr(2), value);
    run.max_weights = options.max_weights ? *options.max_weights : planner().default_max_weights();
  }
  courses = plan_courses(run.model, options, train->summary().words);
}

void Job::check_checkpoint() const {
  const auto refuse = [&](std::string_view name, std::string_view then, std::string_view now) {
    fail("{}: cannot resume, as {} would change the result: it was {}, and is now {}",
         checkpoint->name(), name, then, now);
  };
  const RunIdentity& saved = checkpoint->run();
  for (const auto& [name, value] : saved.settings) {
    const auto now = std::ranges::find(run.settings, name, &Settings::value_type::first);
    if (now != run.settings.end() && now->second != value) refuse(name, value, now->second);
  }
  if (options.max_weights.value_or(saved.max_weights) != saved.max_weights) {
    refuse("--max-weights", std::to_string(saved.max_weights),
           std::to_string(options.max_weights.value_or(0)));
  }
}

void Job::require_agreement(const Settings& settings) {
  std::vector<std::string> first_ranks;
  for (const auto& setting : settings) first_ranks.push_back(cluster.share_text(setting.second));
  cluster.together([&] {
    for (size_t i = 0; i < settings.size(); ++i) {
      if (settings[i].second == first_ranks[i]) continue;
      fail("the ranks see different {}: {} on rank 0, but {}", settings[i].first, first_ranks[i],
           settings[i].second);
    }
  });
}

void Job::limit_arc_lengths() {
  ArcLengths::Census census;
  cluster.together([&] {
    Arena arena(size_t{1} << 16);
    walk_sentences(
        schedule().sentences, [&](uint64_t position) { return owns_sentence(position); },
        "measured the arcs of", progress, arena,
        [&](uint64_t position) {
          census.add(train->read(position, arena).tokens, run.model.scheme);
        });
  });
  cluster.sum(census.counts());
  std::vector<uint8_t>& limits = run.model.longest_arcs;
  const std::vector<uint8_t> seen = census.limits(train->summary().words);
  for (size_t slot = 0; slot < limits.size(); ++slot) {
    limits[slot] = earlier_model ? std::max(limits[slot], seen[slot]) : seen[slot];
  }
}

void Job::plan_memory() {
  if (options.memory) {
    memory_limit = {*options.memory, "--memory"};
  } else {
    memory_limit = detect_memory_limit();
    memory_limit.bytes /= cluster.ranks_on_node();
    if (cluster.ranks_on_node() > 1) {
      memory_limit.source += fmt::format(", shared by {} ranks", cluster.ranks_on_node());
    }
  }
  // MPI's buffers and the code that has not run yet come on top of what is resident now.
  plan = planner().plan(run.max_weights, cluster.size(), resident_bytes() + 2 * kMebibyte);
  const std::string text = plan.text(memory_limit);
  if (options.dry_run && cluster.is_first()) {
    AtomicFile("-").file().write(text + '\n');
  } else {
    progress.say(text);
  }
  planner().require_fit(plan, memory_limit, cluster.size());
}

}  // namespace arcmix
