#include "cli/train_options.h"

#include "base/byte_size.h"
#include "base/thread_pool.h"
#include "stages/model_spec.h"

namespace arcmix {
namespace {

void read_run_options(const Arguments& arguments, TrainOptions& options) {
  options.threads = arguments.number("threads", 1, kMostThreads);
  if (arguments.has("memory")) {
    options.memory = parse_bytes(arguments.text("memory"));
    if (!options.memory) {
      fail<UsageError>("--memory must be a size like 512M or 2G, not '{}'",
                       arguments.text("memory"));
    }
  }
  options.max_weights = arguments.number("max-weights", kFewestWeights, kMostWeights);
  options.dry_run = arguments.has("dry-run");
  options.checkpoint = arguments.text("checkpoint");
  options.checkpoint_seconds =
      arguments.number("checkpoint-every", 0, 1'000'000).value_or(options.checkpoint_seconds);
  options.force = arguments.has("force");
  options.resume = arguments.has("resume");
  options.save_every = arguments.number("save-every", 1, 100'000).value_or(0);
  options.log = arguments.text("log");
  options.config = arguments.text("config");
  for (const char* name : {"resume", "checkpoint-every"}) {
    if (arguments.has(name) && options.checkpoint.empty()) {
      fail<UsageError>("--{} needs --checkpoint FILE", name);
    }
  }
}

}  // namespace

TrainOptions read_train_options(const Arguments& arguments) {
  TrainOptions options;
  options.train = arguments.required_list("train");
  options.dev = arguments.list("dev");
  options.format = arguments.format();
  options.skip_invalid = arguments.has("skip-invalid");
  options.partial = arguments.has("partial");
  options.max_length =
      arguments.number("max-length", 1, kLongestParse).value_or(options.max_length);

  options.model = arguments.has("dry-run") ? arguments.text("model") : arguments.required("model");
  options.preset = arguments.choice<Preset>("preset", kPresetNames).value_or(options.preset);
  options.preset_is_given = arguments.has("preset");
  options.features = arguments.text("features");
  options.projective = arguments.has("projective");
  options.tagger_only = arguments.has("tagger-only");
  options.raw_text = arguments.has("raw-text");
  options.lemmas = arguments.has("lemmas");
  options.tagger = arguments.has("tagger") || options.tagger_only || options.raw_text;
  options.vectors = arguments.text("vectors");
  options.init_model = arguments.text("init-model");
  options.full_model = arguments.has("full-model");
  if (arguments.has("init-model") && arguments.has("features")) {
    fail<UsageError>("--init-model keeps the templates of that model; leave out --features");
  }
  if (arguments.has("init-model") && arguments.has("vectors")) {
    fail<UsageError>("--init-model keeps what that model has of vectors; leave out --vectors");
  }

  options.epochs = arguments.number("epochs", 1, 100'000);
  options.seed = arguments.number("seed", 0, UINT64_MAX).value_or(options.seed);
  options.learner = arguments.choice<Learner>("learner", kLearnerNames).value_or(options.learner);
  options.shards = arguments.number("shards", 1, 65536).value_or(options.shards);
  options.mix_every = arguments.text("mix-every") == "epoch"
                          ? kMixEveryEpoch
                          : arguments.number("mix-every", 1, UINT32_MAX);
  options.mixing = arguments.choice<Mixing>("mixing", kMixingNames).value_or(options.mixing);
  read_run_options(arguments, options);
  return options;
}

Command describe_train() {
  return {
      "train",
      "Train a parser, a tagger or both",
      "--train PATH... [--dev PATH...] --model FILE [OPTIONS]",
      "Threads, and under mpirun ranks, share the work; the model is the same on any number.",
      "arcmix train --train train.conllu --dev dev.conllu --model my.model",
      {{"", "", "Data"},
       {"train", "PATH...", "treebank files or folders, or one file from `arcmix encode`"},
       {"dev", "PATH...", "score each epoch on this, and keep the best"},
       format_option(),
       columns_option(),
       {"skip-invalid", "", "report bad sentences and go on without them"},
       {"partial", "", "learn also from sentences where some or all heads are _"},
       {"max-length", "N",
        fmt::format("set aside longer sentences (default: {})", kDefaultMaxLength)},
       {"", "", "Model"},
       {"model", "FILE", "where to write the model"},
       {"preset", "NAME", list_names(kPresetNames) + " (default: standard)"},
       {"features", "FILE", "your own feature templates"},
       {"raw-text", "", "add a tokeniser, a tagger and a lemmatiser, so that it parses plain text"},
       {"lemmas", "", "add a lemmatiser"},
       {"tagger", "", "add a tagger, so that the model parses bare words"},
       {"tagger-only", "", "train a tagger alone; the data needs no trees"},
       {"vectors", "FILE", "learn from word vectors, in the text format of word2vec or GloVe"},
       {"projective", "", "never let arcs cross (default: they may if 1% do in the data)"},
       {"init-model", "FILE", "start from an earlier model's templates and weights"},
       {"full-model", "", "keep the smallest weights too, unless they round to 0"},
       {"", "", "Learning"},
       {"epochs", "N", "of the parser or lone tagger (default: 8, fast 4; more on small data)"},
       {"seed", "N", "for shuffling (default: 1)"},
       {"learner", "NAME", "passive-aggressive (the default), averaged or perceptron"},
       {"shards", "N",
        fmt::format("logical shards, dealt out to the ranks (default: {})", kDefaultShards)},
       {"mix-every", "N|epoch",
        "sentences in a round, over all shards (default: 8 to 2048, by size)"},
       {"mixing", "NAME", "per-feature (the default) or uniform"},
       {"", "", "Running"},
       {"threads", "N", "on each rank (default: its share of the cores given)"},
       {"memory", "SIZE", "a rank's ceiling, like 512M (default: its share of the job's limit)"},
       {"max-weights", "N",
        "evict the smallest weights past this (default: from corpus and --memory)"},
       {"dry-run", "", "print the memory plan and stop"},
       {"checkpoint", "FILE", "save the run after each epoch, and on SIGUSR1 (then exit with 75)"},
       {"checkpoint-every", "S",
        fmt::format("and within an epoch every S seconds (default: {})",
                    kDefaultCheckpointSeconds)},
       {"resume", "", "carry on from the checkpoint, if there is one"},
       force_option(),
       {"save-every", "N", "also write MODEL.epochK every N epochs"},
       {"log", "FILE", "write each epoch's figures as JSON Lines"},
       {"config", "FILE", "read options from lines like `epochs = 5`; the command line wins"}},
      false,
      nullptr,
      {{"output", "did you mean --model?"}}};
}

}  // namespace arcmix
