// arcmix._core, which only the package itself uses. _core.pyi declares it.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <cstring>

#include "api/interruption.h"
#include "api/probabilities.h"
#include "api/stand_ins.h"
#include "api/tokens.h"
#include "arcmix/arcmix.h"
#include "base/atomic_file.h"
#include "base/resources.h"
#include "base/stopwatch.h"
#include "base/unicode.h"
#include "cli/train_options.h"
#include "cluster/binding.h"
#include "io/files/output_kind.h"
#include "eval/tally.h"
#include "python/gil.h"
#include "python/records.h"
#include "report/tree_picture.h"

namespace arcmix {
namespace {

namespace nb = nanobind;
using WithoutGil = nb::call_guard<ReleasedGil>;

/// Paths, and options that may hold them, need not be UTF-8.
using Path = std::filesystem::path;
using Records = std::vector<FromPython>;
using Lines = std::vector<std::string>;

/// Raw text, or one sentence.
using Input = std::variant<std::string, FromPython>;

void translate_error(const std::exception_ptr& thrown, void* error_type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const SystemError& error) {
    // Python picks the subclass, such as FileNotFoundError, by the number.
    const nb::object file = nb::steal(PyUnicode_DecodeFSDefault(error.file.c_str()));
    const std::string cause = printable(error.what() + error.file.size() + strlen(": "));
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code, cause, file).ptr());
  } catch (const Error& error) {
    PyErr_SetString(static_cast<PyObject*>(error_type), printable(error.what()).c_str());
  }
}

nb::bytes read_bytes(const Path& path) {
  const File file = File::open(path);
  std::string bytes(file.size(), '\0');
  file.read_at(0, bytes.data(), bytes.size());
  return nb::bytes(bytes.data(), bytes.size());
}

void write_bytes(const Path& path, const nb::bytes& bytes, bool force) {
  require_replaceable(path, OutputKind::kModel, force);
  AtomicFile output(path);
  output.file().write({bytes.c_str(), bytes.size()});
  output.commit();
}

Model load_model_bytes(const nb::bytes& bytes, const Path& name) {
  const std::string_view contents(bytes.c_str(), bytes.size());
  const ReleasedGil released;
  return Model::from_bytes(contents, name);
}

/// Runs Python's signal handlers, and throws what they raise. Taking the GIL may mean a wait, so it
/// does that only now and then.
Pulse signal_check() {
  return [since_check = Stopwatch()]() mutable {
    constexpr double kSecondsBetweenChecks = 0.05;
    if (since_check.seconds() < kSecondsBetweenChecks) return;
    const RetakenGil held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    since_check.restart();
  };
}

/// Once it is set, the calls that were given it soon raise.
struct Cancellation {
  std::atomic<bool> is_set = false;
};

/// Without `options` it only tags.
Lines annotate_sentences(const Model& model, std::span<Sentence> sentences,
                         const std::optional<ParseOptions>& options) {
  if (options) return model.parse_all(sentences, *options);
  for (Sentence& sentence : sentences) model.tag(sentence);
  return {};
}

/// The sentences of each input, and the warnings.
std::pair<std::vector<std::vector<ToPython>>, Lines> annotate_inputs(
    const Model& model, const std::vector<Input>& inputs, bool lines,
    const std::optional<ParseOptions>& options, const Cancellation* cancellation) {
  std::optional<UnboundThread> unbound;
  if (cancellation != nullptr) unbound.emplace();  // It is one of the threads of a pipe.
  const Interruption interruption([cancellation, check_signals = signal_check()] {
    if (cancellation != nullptr && cancellation->is_set) fail("the pipe was closed");
    check_signals();
  });
  std::vector<Sentence> sentences;
  std::vector<size_t> ends;
  for (const Input& input : inputs) {
    if (const auto* text = std::get_if<std::string>(&input)) {
      std::ranges::move(model.tokenise(*text, lines ? TextLayout::kLines : TextLayout::kParagraphs),
                        std::back_inserter(sentences));
    } else {
      sentences.push_back(from_python(std::get<FromPython>(input)));
      if (options && !options->confidence) drop_probabilities(sentences.back());
      if (options && !options->keep_arcs) {
        // They may be left from before the words were changed.
        for (Word& word : sentences.back().words) word.head = kNoHead;
      }
    }
    ends.push_back(sentences.size());
  }
  Lines warnings = annotate_sentences(model, sentences, options);
  std::vector<std::vector<ToPython>> results(inputs.size());
  for (size_t input = 0, i = 0; input < inputs.size(); ++input) {
    for (; i < ends[input]; ++i) {
      Interruption::allow();
      results[input].push_back(to_python(std::move(sentences[i])));
    }
  }
  return {std::move(results), std::move(warnings)};
}

/// `source` is a path, or with `text` the name for that.
std::pair<std::vector<ToPython>, Lines> read_source(const Path& source,
                                                    const std::optional<std::string>& text,
                                                    const std::optional<std::string>& format,
                                                    const std::optional<std::string>& columns) {
  Lines warnings;
  ReadOptions options{.heads = Heads::kPartial};
  options.warn = [&](const std::string& warning) { warnings.push_back(printable(warning)); };
  if (format) options.given.format = format_named(*format);
  if (columns) check_column_list(options.given.columns = *columns);
  std::vector<ToPython> records =
      read_records(text ? TextReader(LineReader(TextInMemory{source, *text}), options)
                        : TextReader(list_files({source}, options.warn), options),
                   options.warn);
  return {std::move(records), std::move(warnings)};
}

/// The text if there is no path, and the warnings.
std::pair<std::string, Lines> write_records(const std::optional<Path>& path, const Records& records,
                                            const std::string& format_name, bool force) {
  const Format format = format_named(format_name);
  const std::vector<Sentence> sentences = from_python(records, format);
  Lines warnings;
  const Warn warn = [&](const std::string& warning) { warnings.push_back(printable(warning)); };
  warn_of_lost_origins(records, format, warn);
  if (path) write_treebank(*path, sentences, format, {force, warn});
  std::string text = path ? "" : treebank_to_string(sentences, format, warn);
  return {std::move(text), std::move(warnings)};
}

/// The scores as JSON, and the warnings.
std::pair<std::string, Lines> evaluate_records(const std::vector<Path>& options,
                                               const std::optional<Records>& gold,
                                               const std::optional<Records>& system) {
  CommandLine line(options.begin(), options.end());
  StandIns stand_ins;
  const auto add = [&](const std::string& option, const Records& records) {
    const std::vector<Sentence> sentences = from_python(records, std::nullopt);
    const Format format = common_format(sentences);
    line.insert(line.end(), {"--" + option, stand_ins.add("<" + option + ">", sentences, format)});
    return format;
  };
  const bool has_convention = Arguments(eval_command(), line).has("convention");
  if (system) add("system", *system);
  if (gold) {
    const Convention usual = usual_convention(add("gold", *gold));
    if (!has_convention)
      line.push_back(fmt::format("--convention={}", kConventionNames[index_of(usual)]));
  }
  try {
    Lines warnings;
    std::string json = eval_as_json(line, [&](const std::string& warning) {
      warnings.push_back(printable(stand_ins.reword(warning)));
    });
    return {std::move(json), std::move(warnings)};
  } catch (...) {
    stand_ins.rethrow();
  }
}

/// Returns where the model is, unless it was a dry run.
std::optional<Path> train_model(const std::vector<Path>& options,
                                const std::optional<Records>& train_records,
                                const std::optional<Records>& dev_records, nb::handle on_progress,
                                nb::handle on_warning, nb::handle on_epoch) {
  const auto tell = [](nb::handle listener, const std::string& line) {
    const RetakenGil held;
    listener(line);
  };
  Training training{{options.begin(), options.end()}};
  training.poll = signal_check();
  if (train_records) training.train = from_python(*train_records, std::nullopt, training.poll);
  if (dev_records) training.dev = from_python(*dev_records, std::nullopt, training.poll);
  training.on_progress = [&](const std::string& line) { tell(on_progress, printable(line)); };
  training.on_warning = [&](const std::string& line) { tell(on_warning, printable(line)); };
  training.on_epoch = [&](const std::string& json) { tell(on_epoch, json); };
  const std::string written = train(training);
  return written.empty() ? std::nullopt : std::optional<Path>(written);
}

/// Each one's name, value and help.
std::vector<std::tuple<std::string, std::string, std::string>> list_train_options() {
  std::vector<std::tuple<std::string, std::string, std::string>> options;
  for (const Option& option : describe_train().options) {
    if (!option.name.empty()) options.emplace_back(option.name, option.value, option.help);
  }
  return options;
}

/// As HTML. The page is not ours, so the style is nested in a class that nothing else has.
std::string draw_record(const FromPython& record) {
  const Sentence sentence = from_python(record);
  const std::vector<WordProbabilities> probabilities = probabilities_of(sentence);
  const bool has_probabilities = std::ranges::count(probabilities, WordProbabilities()) < std::ssize(probabilities);
  return fmt::format(
      R"(<div class="arcmix-sentence"><style>.arcmix-sentence {{
overflow-x: auto; background: #fff; color: #1c2230; font-family: sans-serif;{}}}</style>{}</div>)",
      kTreeStyle,
      draw_trees({}, to_tokens(sentence), Convention::kUd,
                 has_probabilities ? std::span(probabilities) : std::span<const WordProbabilities>()));
}

void define_module(nb::module_& module) {
  PyObject* error = PyErr_NewExceptionWithDoc(
      "arcmix.Error", "Bad data, a bad option, or a model that cannot do what is asked.",
      PyExc_ValueError, nullptr);
  module.attr("Error") = nb::handle(error);
  nb::register_exception_translator(translate_error, error);
  module.attr("version") = ARCMIX_VERSION;
  nb::set_leak_warnings(false);  // A daemon thread may well hold a model when Python exits.

  const auto maybe = nb::arg().none();
  nb::class_<ParseOptions>(module, "ParseOptions")
      .def(nb::init<>())
      .def_rw("keep_arcs", &ParseOptions::keep_arcs)
      .def_rw("confidence", &ParseOptions::confidence)
      .def_rw("retag", &ParseOptions::retag);
  nb::class_<Cancellation>(module, "Cancellation")
      .def(nb::init<>())
      .def("set", [](Cancellation& self) { self.is_set = true; });
  nb::class_<Model>(module, "Model")
      .def_static("from_bytes", load_model_bytes)
      .def("can_tokenise", &Model::can_tokenise)
      .def("can_tag", &Model::can_tag)
      .def("can_lemmatise", &Model::can_lemmatise)
      .def("can_parse", &Model::can_parse)
      .def("has_confidence", &Model::has_confidence)
      .def("annotate", annotate_inputs, nb::arg(), nb::arg(), maybe, maybe, WithoutGil());
  module.def("read_bytes", read_bytes);
  module.def("write_bytes", write_bytes);
  module.def("read", read_source, nb::arg(), maybe, maybe, maybe, WithoutGil());
  module.def("write", write_records, maybe, nb::arg(), nb::arg(), nb::arg(), WithoutGil());
  module.def("evaluate", evaluate_records, nb::arg(), maybe, maybe, WithoutGil());
  module.def("train", train_model, nb::arg(), maybe, maybe, nb::arg(), nb::arg(), nb::arg(),
             WithoutGil());
  module.def("train_options", list_train_options);
  module.def("draw", draw_record);
  module.def("usable_cores", [] {
    const UnboundThread unbound;
    return usable_cores();
  });
}

}  // namespace
}  // namespace arcmix

NB_MODULE(_core, module) { arcmix::define_module(module); }
