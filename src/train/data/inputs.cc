#include "train/data/inputs.h"

#include <malloc.h>

#include <filesystem>

#include "doc/doc.h"
#include "format/summary.h"
#include "io/files/input_files.h"
#include "model/model_file.h"
#include "stages/tokeniser/tokeniser.h"
#include "train/data/loader.h"
#include "train/plan/planning.h"

namespace arcmix {
namespace {

TemplateSet read_templates(const std::string& path) {
  TemplateSet templates = TemplateSet::parse(read_small_file(path, kMostTemplateFileBytes), path);
  if (templates.text().empty()) fail("{}: there are no templates", path);
  return templates;
}

/// A file that cannot even be looked at counts as there, so that opening it gives the cause.
bool may_exist(const std::string& path) {
  std::error_code unreadable;
  return std::filesystem::exists(path, unreadable) || static_cast<bool>(unreadable);
}

/// A collection of texts may have any names, so one `blood-test.conllu` does not make it a
/// treebank, while `test.conllu` or `en-ud-test.conllu` does.
bool is_treebank_folder(const std::string& path) {
  const std::vector<std::string> files = list_files({path});
  size_t named = 0;
  for (const std::string& file : files) {
    const std::string name = fmt::format("/{}", file.substr(path.size()));
    const std::optional<TreebankPart> part = part_named_by(name);
    const bool is_plain = name.find("/test.") != name.npos || name.find("-ud-") != name.npos;
    if (part == TreebankPart::kTrain || (part && is_plain)) return true;
    named += part ? 1 : 0;
  }
  return 2 * named >= files.size();
}

/// Throws unless `--also` has something that the model can learn from.
void require_useful(const CorpusSummary& also, const CorpusSummary& train,
                    const TrainOptions& options) {
  const std::string& name = options.also.front();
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
  if (options.also_spacing && 10 * also.sentences_with_spacing < 9 * also.sentences)
    fail(
        "{}: ⟦--also-spacing⟧ needs CoNLL-U with `# text` or SpaceAfter=No, which over a tenth of "
        "⟦--also⟧ lacks",
        name);
  if (!options.tagger && has_tags(train) && !has_tags(also)) {
    fail(
        "{}: over a tenth of ⟦--also⟧ lacks the tags of ⟦--train⟧, which the parser reads; add "
        "⟦--tagger⟧, which fills them in",
        name);
  }
}

/// A collective.
void load_sources(const TrainOptions& options, Communicator& ranks, Reporter& reporter,
                  TrainingInputs& inputs) {
  Loader loader(options, ranks, reporter);
  const Heads whole = options.tagger_only ? Heads::kTreeIfAny : Heads::kTree;
  const SourcePolicy gold{options.partial ? Heads::kPartial : whole, options.skip_invalid,
                          !options.tagger_only};
  // The default shards are known only at the end, or once there are sentences enough for the most.
  const auto may_own = [&, most = shards_for(options)](uint64_t position) {
    return shards_for(options, position) < most || owns_training_sentence(position, most, ranks);
  };

  Source train{"train", {options.train, options.train_sentences}, options.given_format(), gold};
  train.policy.is_training_data = true;
  // With a second source, every rank takes the same sample of it.
  if (options.also.empty()) train.keep = may_own;
  inputs.train = loader.load(train);

  if (!options.dev.empty()) {
    inputs.dev =
        loader.load({"dev", {options.dev, options.dev_sentences}, options.given_format(), gold});
    if (!inputs.checkpoint) check_dev_overlap(inputs, options, ranks, loader.pool(), reporter);
  }

  if (options.also.empty()) return;
  std::optional<SourceFilter> filter;
  ranks.fail_as_one([&] {
    check_named_parts(options.also, !inputs.checkpoint,
                      reporter);  // A run that has begun may go on.
    filter.emplace(*inputs.train, inputs.dev.get(), options.max_length, reporter);
    if (const StoredModel* earlier = inputs.earlier_model.get())
      filter->allow(earlier->spec.analyses, earlier->spec.labels);
  });
  const SourcePolicy labelled_by_a_model{
      .heads = options.partial ? Heads::kPartial : Heads::kTreeIfAny,
      .skips_invalid = options.skip_invalid,
      .refuses_guesses = false,
      .keeps_spacing = options.also_spacing,
      .filter = &*filter};
  inputs.also = loader.load({"also",
                             {options.also, options.also_sentences},
                             options.given_format(),
                             labelled_by_a_model,
                             may_own});
  ranks.fail_as_one(
      [&] { require_useful(inputs.also->summary(), inputs.train->summary(), options); });
}

}  // namespace

void choose_parts(TrainOptions& options, Reporter& reporter) {
  ChosenPart train = choose_part(options.train, TreebankPart::kTrain);
  const ChosenPart dev = choose_part(options.dev, TreebankPart::kDev);
  options.train = train.paths;
  options.dev = dev.paths.empty() && !options.dev_sentences ? train.dev : dev.paths;
  std::vector<std::string>& others = train.passed_over;
  for (const std::string& file : dev.passed_over) {
    if (std::ranges::count(others, file) == 0) others.push_back(file);
  }
  for (const std::string& path : std::exchange(options.also, {})) {
    const ChosenPart also = is_treebank_folder(path) ? choose_part({path}, TreebankPart::kTrain)
                                                     : ChosenPart{{path}, {}, {}};
    std::ranges::copy(also.paths, std::back_inserter(options.also));
    std::ranges::copy(also.passed_over, std::back_inserter(others));
  }
  std::erase_if(others, [&](const std::string& file) {
    return std::ranges::count(options.train, file) + std::ranges::count(options.dev, file) > 0;
  });
  if (!others.empty()) reporter.note("passing over " + name_some(others));
}

TrainingInputs load_inputs(TrainOptions& options, Communicator& ranks, Reporter& reporter) {
  TrainingInputs inputs;
  ranks.fail_as_one([&] {
    if (!options.features.empty()) inputs.own_templates = read_templates(options.features);
    if (!options.exceptions.empty()) inputs.exceptions = WholeTokens::read(options.exceptions);
    constexpr size_t kLargestCard = size_t{1} << 20;
    if (!options.card.empty())
      inputs.card = Card::parse(read_small_file(options.card, kLargestCard), options.card);
  });
  if (options.model_file != nullptr) options.model = options.model_file->name();
  if (const File* given = options.init_model_file;
      given != nullptr || !options.init_model.empty()) {
    if (given != nullptr) options.init_model = given->name();
    const File file =
        given != nullptr ? given->duplicate(given->name()) : ranks.share_file(options.init_model);
    ranks.fail_as_one([&] {
      inputs.earlier_model = std::make_unique<StoredModel>(load_model(file));
      inherit_options(*inputs.earlier_model, options);
    });
  }
  if (ranks.any(ranks.is_first() && options.resume && may_exist(options.checkpoint))) {
    File file = ranks.share_file(options.checkpoint);
    ranks.fail_as_one([&] {
      inputs.checkpoint = std::make_unique<CheckpointReader>(std::move(file));
      if (!options.shards) options.shards = inputs.checkpoint->shards();
    });
  } else if (options.resume) {
    reporter.note(
        fmt::format("⟦--resume⟧ finds no checkpoint at {}, so training starts from the beginning",
                    options.checkpoint));
  }
  ranks.fail_as_one([&] {
    // The vectors are read much later, and a wrong name should not have to wait for that.
    if (ranks.is_first() && !options.vectors.empty()) list_files({options.vectors});
  });

  if (options.train_sentences) options.train = {"<train>"};
  if (options.dev_sentences) options.dev = {"<dev>"};
  if (options.also_sentences) options.also = {"<also>"};
  load_sources(options, ranks, reporter, inputs);
  malloc_trim(0);  // The memory plan starts from what is resident, so the batches' heap goes back.
  return inputs;
}

Examples::Examples(const TrainingInputs& inputs, const ModelSpec& model,
                   const TrainOptions& options, const Communicator& ranks)
    : inputs_(inputs),
      sources_{inputs.train->summary().sentences,
               inputs.also ? inputs.also->summary().sentences : 0},
      shards_(inputs.workload(options).shards()),
      options_(options),
      ranks_(ranks) {
  const EncodedCorpus& corpus = *inputs.train;
  const Inventory known(model.schema, model.analyses, model.labels);
  const auto lacks_tags = [&](const Analysis& tags) {
    return known.find_analysis(Inventory::hash_of(tags.upos, tags.xpos, tags.feats)) == kUnlisted;
  };
  const auto lacks_label = [&](const Label& label) {
    return known.find_label(label.name) == kUnlisted;
  };
  if (std::ranges::any_of(corpus.summary().analyses, lacks_tags) ||
      std::ranges::any_of(corpus.summary().labels, lacks_label)) {
    fail("the checkpoint does not fit the training data");
  }
}

bool Examples::owns(uint64_t position) const {
  return owns_training_sentence(in_source(position), shards_, ranks_);
}

bool Examples::is_in_sample(uint64_t position, uint64_t words) const {
  constexpr uint64_t kNeighbours = 32;  // They are sampled together, for the disk's sake.
  const uint64_t all = corpus_of(position).summary().words;
  return words >= all || hash_number(position / kNeighbours, 1) % all < words;
}

std::optional<Example> Examples::read_as_given(uint64_t position, Doc& doc) const {
  const EncodedCorpus& corpus = corpus_of(position);
  const bool some_too_long = corpus.summary().longest > options_.max_length;
  if (some_too_long && length_of(position) > options_.max_length) return std::nullopt;
  const EncodedSentence sentence = corpus.read(in_source(position), doc.arena());
  return Example{position, doc.add(sentence.tokens), sentence.spacing, doc.vocabulary(),
                 is_from_also(position)};
}

std::optional<Example> Examples::read(uint64_t position,
                                      std::span<const StageTrainer* const> earlier,
                                      Doc& doc) const {
  std::optional<Example> example = read_as_given(position, doc);
  if (!example) return std::nullopt;
  keep_one_root(example->tokens);
  for (const StageTrainer* stage : earlier) stage->recall_prediction(*example, doc.arena());
  return example;
}

}  // namespace arcmix
