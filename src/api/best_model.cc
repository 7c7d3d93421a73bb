// What `get` trains: a model of all the data that a language has, or of one treebank if that is no
// worse.
#include <cmath>
#include <filesystem>

#include "api/mirror.h"
#include "api/training.h"
#include "io/files/output.h"
#include "io/tables/writer.h"
#include "model/model_file.h"

namespace arcmix {
namespace {

/// What a model learns from, besides the treebank that it is for.
struct Extras {
  bool empty() const { return treebanks.empty() && vectors.empty(); }

  std::vector<const CatalogueEntry*> treebanks{};
  std::string vectors{};  // A URL or a path.
};

/// Passes on all that one training says, with its notes as details.
class TrainingReporter final : public PartReporter {
 public:
  using PartReporter::PartReporter;

  void note(std::string_view message) override { whole_.detail(message); }
  void detail(std::string_view message) override { whole_.detail(message); }
  void warn(std::string_view message) override { whole_.warn(message); }
  void end_warnings() override { whole_.end_warnings(); }
};

class ModelMaker {
 public:
  ModelMaker(const CatalogueEntry& treebank, const GetRequest& request, std::string work,
             Reporter& reporter)
      : treebank_(treebank),
        request_(request),
        mirror_(request.source),
        work_(std::move(work)),
        threads_(request.threads.value_or(usable_cores())),
        reporter_(reporter) {}

  void make(const std::string& path) {
    Extras extras = choose_extras();
    announce(extras);
    if (has(part("train"))) reporter_.note("carrying on from an earlier run");
    fetch(treebank_);
    fetch_what_will_serve(extras);
    Data data{part("train"), has(part("dev")) ? part("dev") : ""};
    if (!extras.empty()) {
      const Data trial = data.dev.empty() ? with_held_out_dev() : data;
      const std::string rich = train_without_unfit_vectors(trial, extras);
      const double with = scores_of(rich, trial.dev).get<double>("las");
      const double without = scores_of(train(trial, {}), trial.dev).get<double>("las");
      reporter_.note(fmt::format("LAS on dev: {:.2f} with the other sources, and {:.2f} without{}",
                                 with, without, with > without ? "" : ", so they are left out"));
      if (with <= without) extras = {};
    }
    const std::string best = train(data, extras);
    StoredModel model = load_model(File::open(best));
    Card card = Card::parse(model.spec.card, best);
    if (has(part("test"))) card.scores.push_back({"test", scores_of(best, part("test"))});
    model.spec.card = card.json();
    Output output(path, OutputKind::kModel, Audience({best}, path));
    save_model(model, output.file());
    output.commit();
  }

 private:
  struct Data {
    std::string train;
    std::string dev;  // It may be empty.
  };

  static bool has(const std::string& path) { return would_be_replaced(path); }
  static bool is_about(const Error& error, const std::string& file) {
    return std::string_view(error.marked()).starts_with(file);
  }
  std::string part(std::string_view name) const { return part_of(treebank_, name); }
  std::string part_of(const CatalogueEntry& treebank, std::string_view name) const {
    return fmt::format("{}/{}/{}.conllu", work_, treebank.prefix, name);
  }
  std::string file_of_vectors(const Extras& extras) const {
    if (!is_url(extras.vectors)) return extras.vectors;
    return fmt::format("{}/{:016x}.vec", work_, hash64(extras.vectors));
  }

  Extras choose_extras() const {
    if (request_.quick) return {};
    if (!request_.vectors.empty() && !is_url(request_.vectors)) File::open(request_.vectors);
    Extras extras{.vectors =
                      request_.vectors.empty() ? mirror_.vectors_for(treebank_) : request_.vectors};
    for (const CatalogueEntry& other : catalogue()) {
      if (&other != &treebank_ && other.code == treebank_.code && other.can_be_trained() &&
          is_no_stricter(other.licence, treebank_.licence) && mirror_.may_have(other)) {
        extras.treebanks.push_back(&other);
      }
    }
    return extras;
  }

  Card card_of(const Extras& extras) const {
    Card card{std::string(treebank_.code), {as_source(treebank_)}};
    for (const CatalogueEntry* other : extras.treebanks) card.sources.push_back(as_source(*other));
    if (extras.vectors.empty()) return card;
    const std::string file = std::filesystem::path(without_password(extras.vectors)).filename();
    card.sources.push_back(request_.vectors.empty()
                               ? Card::Source{"fastText's word vectors " + file, "2018",
                                              "CC BY-SA 3.0",
                                              "Grave, Bojanowski, Gupta, Joulin and Mikolov"}
                               : Card::Source{"the word vectors " + file});
    return card;
  }

  /// On one thread. It is a rough fit to runs of 200,000 and a million words.
  double seconds_for(const Extras& extras) const {
    uint64_t words = treebank_.train_words;
    for (const CatalogueEntry* other : extras.treebanks) words += other->train_words;
    return 160 * std::pow(static_cast<double>(words) / 200'000, 0.7) +
           (extras.vectors.empty() ? 0 : 60);
  }

  void announce(const Extras& extras) {
    const bool has_dev = !treebank_.files_of("dev").empty();
    total_seconds_ = seconds_for(extras) * (has_dev || extras.empty() ? 1 : 2) +
                     (extras.empty() ? 0 : seconds_for({}));
    std::vector<std::string> names{std::string(treebank_.name())};
    uint64_t words = treebank_.words;
    for (const CatalogueEntry* other : extras.treebanks) {
      names.emplace_back(other->name());
      words += other->words;
    }
    const std::string of_vectors =
        is_url(extras.vectors)
            ? fmt::format(", and up to {} of word vectors from {}",
                          format_bytes(kMostBytesOfVectors), without_password(extras.vectors))
            : "";
    // More than a few threads gain little on a treebank.
    const double speed = std::pow(std::min(threads_, 16U), 0.75);
    reporter_.note(fmt::format(
        "to fetch: {} ({}){}\ntraining takes about {} on {}{}\nthe model's licence will be {}",
        fmt::join(names, ", "), count_of(words, "word"), of_vectors,
        count_of(std::llround(std::ceil(total_seconds_ / speed / 60)), "minute"),
        count_of(threads_, "thread"), extras.empty() ? "" : ", and less with ⟦--quick⟧",
        card_of(extras).licence()));
  }

  void fetch(const CatalogueEntry& treebank) {
    const std::string folder = fmt::format("{}/{}", work_, treebank.prefix);
    const std::string mark = folder + "/whole";
    if (std::filesystem::exists(mark)) return;
    mirror_.save_treebank(treebank, folder, true, reporter_);
    File::append(mark);
  }

  void leave_out(std::string_view what, const Error& error) {
    reporter_.warn(fmt::format("going on without {}: {}", what, error.marked()));
  }

  /// Drops a source that does not come, or that training would refuse.
  void fetch_what_will_serve(Extras& extras) {
    std::erase_if(extras.treebanks, [&](const CatalogueEntry* other) {
      try {
        fetch(*other);
        TrainOptions options = options_for({part("train"), ""}, {{other}});
        options.model = work_ + "/unwritten";
        options.dry_run = true;
        PartReporter quiet(reporter_, "checking", 0, 0);
        train_in_process(options, {}, quiet);
        return false;
      } catch (const Error& error) {
        leave_out(other->name(), error);
        return true;
      }
    });
    try {
      if (is_url(extras.vectors) && !has(file_of_vectors(extras)))
        save_vectors(extras.vectors, file_of_vectors(extras), reporter_);
    } catch (const Error& error) {
      if (!request_.vectors.empty()) throw;
      leave_out("word vectors", error);
      extras.vectors.clear();
    }
  }

  /// A tenth of the train part, in runs of sentences.
  Data with_held_out_dev() const {
    const uint64_t run = std::clamp<uint64_t>(treebank_.train_words / 2000, 1, 50);
    std::array<std::string, 2> texts;
    TableReader reader({part("train")}, {.given = Format::kConllU});
    uint64_t number = 0;
    for (io::Sentence sentence; reader.next_with_words(sentence); ++number)
      print_table(sentence, texts[number / run % 10 == 1 ? 1 : 0]);
    Data data{work_ + "/most.conllu", work_ + "/held-out.conllu"};
    for (const bool is_dev : {false, true}) {
      const std::string& path = is_dev ? data.dev : data.train;
      Output output(path, OutputKind::kDownload, Audience({part("train")}, path));
      output.write(texts[is_dev ? 1 : 0]);
      output.commit();
    }
    return data;
  }

  TrainOptions options_for(const Data& data, const Extras& extras) const {
    TrainOptions options;
    options.train = {data.train};
    if (!data.dev.empty()) options.dev = {data.dev};
    for (const CatalogueEntry* other : extras.treebanks)
      options.also.push_back(part_of(*other, "train"));
    options.vectors = file_of_vectors(extras);
    options.raw_text = true;
    options.threads = request_.threads;
    options.memory = request_.memory;
    return options;
  }

  /// Returns the path of the model, whose name follows from its data. One that is there is kept.
  std::string train(const Data& data, const Extras& extras) {
    const std::string card = card_of(extras).json();
    uint64_t key = hash64(card, hash64(ARCMIX_VERSION, data.train == part("train") ? 0 : 1));
    if (const std::string vectors = file_of_vectors(extras); has(vectors)) {
      const auto changed = std::filesystem::last_write_time(vectors).time_since_epoch().count();
      key = hash_number(changed, hash_number(std::filesystem::file_size(vectors), key));
    }
    const std::string name = fmt::format("{}/{:016x}", work_, key);
    TrainOptions options = options_for(data, extras);
    options.model = name + ".model";
    options.card = name + ".card";
    options.checkpoint = name + ".checkpoint";
    options.resume = has(options.checkpoint);
    const double start = share_done_;
    share_done_ = std::min(1.0, share_done_ + seconds_for(extras) / total_seconds_);
    if (has(options.model)) return options.model;
    Output output(options.card, OutputKind::kDownload);
    output.write(card);
    output.commit();
    TrainingReporter own(reporter_, extras.empty() ? "the treebank" : "all sources", start,
                         share_done_);
    try {
      train_in_process(options, {}, own);
    } catch (const Error& error) {
      if (!options.resume || !is_about(error, options.checkpoint)) throw;
      reporter_.warn(fmt::format("{}; starting this model again", error.marked()));
      options.resume = false;
      options.force = true;
      train_in_process(options, {}, own);
    }
    return options.model;
  }

  /// fastText's vectors may be in another script than the treebank, which shows only in training.
  std::string train_without_unfit_vectors(const Data& data, Extras& extras) {
    const double start = share_done_;
    try {
      return train(data, extras);
    } catch (const Error& error) {
      const std::string file = file_of_vectors(extras);
      if (file.empty() || !is_about(error, file)) throw;
      const Error of_source(without_password(extras.vectors) +
                            std::string(error.marked()).substr(file.size()));
      if (is_url(extras.vectors)) std::filesystem::remove(file);  // The next run fetches it again.
      if (!request_.vectors.empty()) throw Error(of_source);
      leave_out("word vectors", of_source);
    }
    extras.vectors.clear();
    share_done_ = start;
    return train(data, extras);
  }

  /// F1 from raw text.
  Record scores_of(const std::string& model, const std::string& gold) const {
    const std::string text = work_ + "/text.txt";
    const std::string parsed = work_ + "/parsed.conllu";
    TrainingReporter own(reporter_, "scoring", share_done_, share_done_);
    convert_to_text({.paths = {gold}, .output = text, .force = true}, own);
    parse_files({.model = model,
                 .paths = {text},
                 .task = {},
                 .given = RawText::kParagraphs,
                 .force = true,
                 .threads = threads_},
                parsed, own);
    const Conll18Table table =
        evaluate({.gold = {gold}, .system = {parsed}, .convention = Convention::kUd}, own).conll18;
    Record figures;
    for (const size_t row : {Conll18Table::kWords, Conll18Table::kSentences, Conll18Table::kUpos,
                             Conll18Table::kLemmas, Conll18Table::kUas, Conll18Table::kLas}) {
      if (const auto scores = table.scores(row))
        figures.set(Conll18Table::kNames[row], std::round(100 * scores->f1) / 100);
    }
    return figures;
  }

  const CatalogueEntry& treebank_;
  const GetRequest& request_;
  Mirror mirror_;
  std::string work_;
  unsigned threads_;
  Reporter& reporter_;
  double total_seconds_ = 1;
  double share_done_ = 0;
};

}  // namespace

Card::Source as_source(const CatalogueEntry& treebank) {
  return {std::string(treebank.repository), std::string(catalogue_release().substr(1)),
          std::string(treebank.licence), std::string(treebank.contributors)};
}

void train_best_model(const CatalogueEntry& treebank, const GetRequest& request,
                      const std::string& work, const std::string& model, Reporter& reporter) {
  ModelMaker(treebank, request, work, reporter).make(model);
}

}  // namespace arcmix
