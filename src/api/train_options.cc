#include "api/train_options.h"

#include "base/byte_size.h"
#include "base/thread_pool.h"
#include "format/summary.h"
#include "stages/lstm/lstm.h"

namespace arcmix {
namespace {

/// What is known of an option beyond the type of its field.
struct Meaning {
  Option option;
  uint64_t least = 0;  // For a number, like the next.
  uint64_t most = UINT64_MAX;
};

template <class Visit>
void for_data_and_model(TrainOptions& o, Visit visit) {
  std::monostate heading;
  visit({{"", "", "Data"}}, heading);
  visit({{"train", "PATH...", "treebank files or folders, or one file from `arcmix encode`"}},
        o.train);
  visit({{"also", "PATH...", "more data to learn from, such as text that a teacher has labelled"}},
        o.also);
  visit({{"dev", "PATH...", "score each epoch on this, and keep the best"}}, o.dev);
  visit({format_option()}, o.format);
  visit({columns_option()}, o.columns);
  visit({{"skip-invalid", "", "report bad sentences and go on without them"}}, o.skip_invalid);
  visit({{"partial", "", "learn also from sentences where some or all heads are _"}}, o.partial);
  visit({{"max-length", "N",
          fmt::format("set aside longer sentences (default: {})", kDefaultMaxLength)},
         1,
         kLongestParse},
        o.max_length);

  visit({{"", "", "Model"}}, heading);
  visit({{"model", "FILE", "where to write the model"}}, o.model);
  visit({{"preset", "NAME", list_names(kPresetNames) + " (default: standard)"}}, o.preset);
  visit({{"features", "FILE", "your own feature templates"}}, o.features);
  visit({{"raw-text", "",
          "add a tokeniser, a tagger and a lemmatiser, so that it parses plain text"}},
        o.raw_text);
  visit({exceptions_option()}, o.exceptions);
  visit({{"lemmas", "", "add a lemmatiser"}}, o.lemmas);
  visit({{"tagger", "", "add a tagger, so that the model parses bare words"}}, o.tagger);
  visit({{"tagger-only", "", "train a tagger alone; the data needs no trees"}}, o.tagger_only);
  visit({{"lstm", "WIDTH", "the LSTM's size, or 0 for none (default: one if there is a tagger)"},
         0,
         Lstm::kMostWidth},
        o.lstm);
  visit({{"vectors", "FILE", "learn from word vectors, in the text format of word2vec or GloVe"}},
        o.vectors);
  visit({{"projective", "", "never let arcs cross (default: they may if 1% do in the data)"}},
        o.projective);
  visit({{"init-model", "FILE", "start from an earlier model's templates and weights"}},
        o.init_model);
  visit({{"full-model", "", "keep the smallest weights too, unless they round to 0"}},
        o.full_model);
}

/// Calls `visit(meaning, field)` for each option and heading, in the order of the help.
template <class Visit>
void for_each_option(TrainOptions& o, Visit visit) {
  for_data_and_model(o, visit);
  std::monostate heading;
  visit({{"", "", "Learning"}}, heading);
  visit({{"epochs", "N", "of the parser or lone tagger (default: 8, fast 4; more on small data)"},
         1,
         100'000},
        o.epochs);
  visit({{"seed", "N", "for shuffling (default: 1)"}}, o.seed);
  visit({{"learner", "NAME", "passive-aggressive (the default), averaged or perceptron"}},
        o.learner);
  visit({{"shards", "N",
          fmt::format("logical shards, dealt out to the ranks (default: {})", kDefaultShards)},
         1,
         65536},
        o.shards);
  visit({{"mix-every", "N|epoch",
          "sentences in a round, over all shards (default: 8 to 2048, by size)"},
         1,
         UINT32_MAX},
        o.mix_every);
  visit({{"mixing", "NAME", "per-feature (the default) or uniform"}}, o.mixing);

  visit({{"", "", "Running"}}, heading);
  visit({{"threads", "N", "on each rank (default: its share of the cores given)"}, 1, kMostThreads},
        o.threads);
  visit({{"memory", "SIZE", "a rank's ceiling, like 512M (default: its share of the job's limit)"}},
        o.memory);
  visit({{"max-weights", "N",
          "evict the smallest weights past this (default: from corpus and --memory)"},
         kFewestWeights,
         kMostWeights},
        o.max_weights);
  visit({{"dry-run", "", "print the memory plan and stop"}}, o.dry_run);
  visit(
      {{"checkpoint", "FILE", "save the run after each epoch, and on SIGUSR1 (then exit with 75)"}},
      o.checkpoint);
  visit({{"checkpoint-every", "S",
          fmt::format("and within an epoch every S seconds (default: {})",
                      kDefaultCheckpointSeconds)},
         0,
         1'000'000},
        o.checkpoint_every);
  visit({{"resume", "", "carry on from the checkpoint, if there is one"}}, o.resume);
  visit({{"save-every", "N", "also write MODEL.epochK every N epochs"}, 1, 100'000}, o.save_every);
  visit({{"log", "FILE", "write each epoch's figures as JSON Lines"}}, o.log);
  visit({force_option()}, o.force);
  visit({{"config", "FILE", "read options from lines like `epochs = 5`; the command line wins"}},
        o.config);
}

/// Puts a value into a field of any type.
struct Setter {
  std::string text() const {
    if (const auto* number = std::get_if<uint64_t>(&value)) return std::to_string(*number);
    const auto* given = std::get_if<std::string>(&value);
    if (given == nullptr) fail<UsageError>("⟦--{}⟧ needs a value", name());
    if (given->empty()) fail<UsageError>("an empty value for {}", name());
    return *given;
  }
  std::string_view name() const { return meaning.option.name; }
  template <class Enum>
  void choose(Enum& field, Names names) const {
    field = static_cast<Enum>(choice_for(name(), text(), names));
  }

  void operator()(std::monostate /*heading*/) const {}
  void operator()(bool& field) const {
    if (!std::holds_alternative<bool>(value)) fail<UsageError>("⟦--{}⟧ takes no value", name());
    field = std::get<bool>(value);
  }
  void operator()(std::string& field) const { field = text(); }
  void operator()(std::vector<std::string>& field) const {
    const auto* list = std::get_if<std::vector<std::string>>(&value);
    field = list != nullptr ? *list : std::vector{text()};
  }
  void operator()(Format& field) const { field = table_format_named(text()); }
  void operator()(Preset& field) const { choose(field, kPresetNames); }
  void operator()(Learner& field) const { choose(field, kLearnerNames); }
  void operator()(Mixing& field) const { choose(field, kMixingNames); }
  template <std::unsigned_integral Number>
  void operator()(Number& field) const {
    field = static_cast<Number>(number());
  }
  template <class Field>
  void operator()(std::optional<Field>& field) const {
    (*this)(field.emplace());
  }

  uint64_t number() const {
    if (meaning.option.value == "N|epoch" && text() == "epoch") return kMixEveryEpoch;
    if (meaning.option.value != "SIZE")
      return number_for(name(), text(), meaning.least, meaning.most);
    const std::optional<uint64_t> bytes = parse_bytes(text());
    if (bytes) return *bytes;
    fail<UsageError>("⟦--{}⟧ must be a size like 512M or 2G, not '{}'", name(), text());
  }

  const Meaning& meaning;
  const OptionValue& value;
};

/// A program may have set any field to any number.
template <class Field>
void check_range(const Meaning& meaning, const Field& field) {
  if constexpr (requires { field.has_value(); }) {
    if (field) check_range(meaning, *field);
  } else if constexpr (std::unsigned_integral<Field>) {
    if (uint64_t{field} == kMixEveryEpoch && meaning.option.value == "N|epoch") return;
    number_for(meaning.option.name, std::to_string(field), meaning.least, meaning.most);
  }
}

}  // namespace

const Syntax& train_syntax() {
  static const Syntax syntax = [] {
    Syntax made{"train", {}, false, {{"output", "did you mean ⟦--model⟧?"}}};
    TrainOptions unused;
    for_each_option(unused, [&](const Meaning& meaning, auto& /*field*/) {
      made.options.push_back(meaning.option);
    });
    return made;
  }();
  return syntax;
}

void set_train_option(TrainOptions& options, std::string_view name, const OptionValue& value) {
  bool is_known = false;
  for_each_option(options, [&](const Meaning& meaning, auto& field) {
    if (name.empty() || meaning.option.name != name) return;
    Setter{meaning, value}(field);
    is_known = true;
  });
  if (!is_known) train_syntax().refuse_unknown(fmt::format("--{}", name));
}

void set_train_options(TrainOptions& options, const Arguments& arguments) {
  for (const Option& option : train_syntax().options) {
    const std::string name(option.name);
    if (!arguments.has(name)) continue;
    set_train_option(options, name,
                     option.value.empty()            ? OptionValue(true)
                     : option.value.ends_with("...") ? OptionValue(arguments.list(name))
                                                     : OptionValue(arguments.text(name)));
  }
}

void settle_train_options(TrainOptions& options) {
  const auto refuse = [](bool is_wrong, const char* message) {
    if (is_wrong) throw UsageError(message);
  };
  refuse(options.train.empty() && !options.train_text, "⟦--train⟧ is required");
  refuse(options.model.empty() && options.model_file == nullptr && !options.dry_run,
         "⟦--model⟧ is required");
  refuse(!options.train.empty() && options.train_text, "give ⟦--train⟧ or sentences, not both");
  refuse(!options.dev.empty() && options.dev_text, "give ⟦--dev⟧ or sentences, not both");
  refuse(!options.columns.empty() && (options.train_text || options.dev_text),
         "⟦--columns⟧ is for files, and not for sentences");
  const bool continues = !options.init_model.empty() || options.init_model_file != nullptr;
  refuse(continues && !options.features.empty(),
         "⟦--init-model⟧ keeps the templates of that model; leave out ⟦--features⟧");
  refuse(continues && !options.vectors.empty(),
         "⟦--init-model⟧ keeps what that model has of vectors; leave out ⟦--vectors⟧");
  refuse(!options.exceptions.empty() && !options.raw_text && !continues,
         "⟦--exceptions⟧ needs ⟦--raw-text⟧");
  refuse(options.resume && options.checkpoint.empty(), "⟦--resume⟧ needs ⟦--checkpoint FILE⟧");
  refuse(options.checkpoint_every && options.checkpoint.empty(),
         "⟦--checkpoint-every⟧ needs ⟦--checkpoint FILE⟧");
  given_format(options.format, options.columns);
  for_each_option(options,
                  [](const Meaning& meaning, auto& field) { check_range(meaning, field); });
  options.tagger = options.tagger || options.tagger_only || options.raw_text;
}

}  // namespace arcmix
