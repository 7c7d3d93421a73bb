#include "train/plan/checkpoint.h"

#include <filesystem>

#include "base/hash.h"
#include "learn/vectors/word_vectors.h"
#include "train/plan/planning.h"

namespace arcmix {
namespace {

constexpr std::string_view kFingerprint = ".fingerprint";

/// "--seed", or "--train data (words)".
std::string title_of(std::string_view field) {
  const size_t dot = field.find('.');
  if (dot == std::string_view::npos) return fmt::format("⟦--{}⟧", field);
  return fmt::format("⟦--{}⟧ data ({})", field.substr(0, dot), field.substr(dot + 1));
}

std::string text_of(std::string_view field, const Record::Value& value) {
  const uint64_t* hash = field.ends_with(kFingerprint) ? std::get_if<uint64_t>(&value) : nullptr;
  return hash != nullptr ? fmt::format("fingerprint {:016x}", *hash) : to_text(value);
}

template <class Value>
Record::Value value_if(bool given, Value value) {
  return given ? Record::Value(value()) : Record::Value();
}

}  // namespace

Record identify_run(const Workload& work, const std::optional<TemplateSet>& own_templates) {
  const TrainOptions& options = work.options;
  const CorpusSummary* dev = work.dev;
  const auto dev_convention = [&] {
    return std::string(kConventionNames[index_of(usual_convention(dev->format))]);
  };
  const Record::Value round = options.mix_every == kMixEveryEpoch
                                  ? Record::Value("epoch")
                                  : plan_schedule(work, work.train.sentences).round_length();
  const uint64_t width = work.lstm_width();
  return {
      {"train.sentences", work.train.sentences},
      {"train.words", work.train.words},
      {"train.fingerprint", work.train.fingerprint},
      {"also.words", value_if(work.also, [&] { return work.also->words; })},
      {"also.fingerprint", value_if(work.also, [&] { return work.also->fingerprint; })},
      {"also.spacing.fingerprint",
       value_if(options.also_spacing, [&] { return work.also->spacing_fingerprint; })},
      {"dev.sentences", dev ? dev->sentences : 0},
      {"dev.words", dev ? dev->words : 0},
      {"dev.fingerprint", value_if(dev, [&] { return dev->fingerprint; })},
      {"dev.convention", value_if(dev, dev_convention)},
      {"preset", std::string(kPresetNames[index_of(options.chosen_preset())])},
      {"features.fingerprint",
       own_templates ? Record::Value(hash64(own_templates->text())) : Record::Value()},
      {"init-model.fingerprint", value_if(work.earlier, [&] { return work.earlier->checksum; })},
      {"tagger", options.tagger},
      {"tagger-only", options.tagger_only},
      {"lstm", value_if(width > 0, [&] { return width; })},
      {"raw-text", options.raw_text},
      {"lemmas", options.lemmas || options.raw_text},
      {"train.spacing.fingerprint",
       value_if(options.raw_text, [&] { return work.train.spacing_fingerprint; })},
      {"dev.spacing.fingerprint",
       value_if(options.raw_text && dev, [&] { return dev->spacing_fingerprint; })},
      {"vectors", !options.vectors.empty() || (work.earlier && work.earlier->spec.has("vectors"))},
      {"learner", std::string(kLearnerNames[index_of(options.learner)])},
      {"seed", options.seed},
      {"shards", uint64_t{work.shards()}},
      {"mix-every", round},
      {"mixing", std::string(kMixingNames[index_of(options.mixing)])},
      {"max-length", uint64_t{options.max_length}},
      {"projective", options.projective},
      {"full-model", options.full_model}};
}

void require_same_run(const RunDefinition& saved, const Record& identity,
                      const TrainOptions& options, std::string_view checkpoint_name) {
  const auto require_equal = [&](std::string_view field, const Record::Value& then,
                                 const Record::Value& now) {
    if (then == now) return;
    fail("{}: cannot resume, as {} would change the result: it was {}, and is now {}",
         checkpoint_name, title_of(field), text_of(field, then), text_of(field, now));
  };
  for (const auto& [field, now] : identity.fields()) {
    // Where the user left a choice to the defaults, the checkpoint's plan stands.
    if ((field == "mix-every" && !options.mix_every) || (field == "lstm" && !options.lstm))
      continue;
    // An option that is newer than the checkpoint was off.
    const Record::Value off =
        std::holds_alternative<bool>(now) ? Record::Value(false) : Record::Value();
    const Record::Value* then = saved.identity.find(field);
    require_equal(field, then != nullptr ? *then : off, now);
  }
  for (const auto& [field, then] : saved.identity.fields()) {
    if (field == kVectorsFingerprint) continue;
    if (identity.find(field) != nullptr || then == Record::Value() || then == Record::Value(false))
      continue;
    fail("{}: the checkpoint is from a newer release, as it was made with {}", checkpoint_name,
         title_of(field));
  }
  if (options.max_weights) {
    require_equal("max-weights", saved.plan.mixing.max_weights, *options.max_weights);
  }
  const Schedule& schedule = saved.plan.schedule;
  Record::require(schedule.sentences == identity.get<uint64_t>("train.sentences") &&
                      schedule.dealt_shards == identity.get<uint64_t>("shards"),
                  "schedule");
}

void require_same_vectors(const RunDefinition& saved, const TrainOptions& options,
                          std::string_view checkpoint_name, Reporter& reporter) {
  if (options.vectors.empty()) return;
  const Record::Value* then = saved.identity.find(kVectorsFingerprint);
  if (then == nullptr) {
    return reporter.warn(fmt::format(
        "{} is from a release that did not note its vectors, so it keeps them, whatever {} holds",
        checkpoint_name, options.vectors));
  }
  VectorReader reader{LineReader(File::open(options.vectors))};
  while (reader.next_line()) reporter.poll();
  if (*then == Record::Value(reader.fingerprint())) return;
  fail(
      "{}: cannot resume, as ⟦--vectors⟧ would change the result: {} is not what the run began "
      "with",
      checkpoint_name, options.vectors);
}

Record training_record(const Record& identity) {
  Record training{{"sentences", identity.get<uint64_t>("train.sentences")},
                  {"words", identity.get<uint64_t>("train.words")}};
  for (const auto& [field, value] : identity.fields()) {
    if (field == "also.words" && value != Record::Value()) training.set("also-words", value);
    if (field.starts_with("train.") || field.starts_with("also.") || field.starts_with("dev.") ||
        field == kVectorsFingerprint) {
      continue;
    }
    const bool is_file = field.ends_with(kFingerprint) && value != Record::Value();
    training.set(field.substr(0, field.find('.')),
                 is_file ? Record::Value(text_of(field, value)) : value);
  }
  return training;
}

Record control_options(const TrainOptions& options) {
  return {{"model", std::filesystem::path(options.model).filename().string()},
          {"also", !options.also.empty()},
          {"dev", !options.dev.empty()},
          {"init-model", !options.init_model.empty()},
          {"checkpoint", !options.checkpoint.empty()},
          {"resume", options.resume},
          {"dry-run", options.dry_run},
          {"save-every", uint64_t{options.save_every.value_or(0)}},
          {"version", ARCMIX_VERSION}};
}

Record planned_settings(const RunDefinition& run, const TrainOptions& options) {
  Record settled = run.identity;
  settled.set("epochs", uint64_t{run.plan.epochs_of(run.plan.main_run(), options)});
  settled.set("max-weights, or the ⟦--memory⟧ that sets it", run.plan.mixing.max_weights);
  settled.set("preset.fingerprint", hash64(run.spec.templates.text()));
  return settled;
}

void require_agreement(const Record& own, Communicator& ranks) {
  std::string texts;
  for (const auto& [field, value] : own.fields()) put_text(texts, text_of(field, value));
  texts = ranks.share_text(std::move(texts));
  ranks.fail_as_one([&] {
    RecordCursor of_first_rank(texts);
    for (const auto& [field, value] : own.fields()) {
      const std::string_view there = of_first_rank.text();
      if (text_of(field, value) == there) continue;
      fail("the ranks see different {}: {} on {}, but {}; for a run on each, set ARCMIX_ALONE=1",
           title_of(field), there, ranks.name_of(0), text_of(field, value));
    }
  });
}

}  // namespace arcmix
