#include <nlohmann/json.hpp>

#include "base/byte_size.h"
#include "cli/command.h"
#include "corpus/text_output.h"
#include "model/model_file.h"

namespace arcmix {
namespace {

using Json = nlohmann::ordered_json;

/// Settings are stored as text.
Json typed(const std::string& value) {
  if (value == "none") return nullptr;
  if (value == "yes" || value == "no") return value == "yes";
  const Json number = Json::parse(value, nullptr, false);
  return number.is_number() ? number : Json(value);
}

Json as_object(const Settings& settings) {
  Json object = Json::object();
  for (const auto& [name, value] : settings) object[json_key(name)] = typed(value);
  return object;
}

std::vector<std::string_view> column_names(ColumnSet columns) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i]) names.push_back(kColumnNames[i]);
  }
  return names;
}

struct Needs {
  explicit Needs(const Description& model)
      : input(column_names(model.has(Stage::kTagger) ? ColumnSet()
                                                     : model.templates.columns_used(model.scheme))),
        predicted(column_names(model.has(Stage::kTagger) ? model.scheme.columns : ColumnSet())) {
    input.insert(input.begin(), "FORM");
    if (model.has(Stage::kParser)) predicted.emplace_back("HEAD");
    if (model.has(Stage::kLabeller)) predicted.emplace_back("DEPREL");
  }

  std::vector<std::string_view> input;
  std::vector<std::string_view> predicted;
};

bool crosses(const Description& model) { return model.has(Stage::kParser) && model.crossing; }

size_t label_count(const Description& model) {
  if (!model.has(Stage::kLabeller)) return 0;
  return std::ranges::count_if(model.labels,
                               [](const Label& label) { return !label.name.empty(); });
}

std::string as_json(const ModelData& data, uint64_t bytes) {
  const Description& model = data.description;
  const Needs needs(model);
  Json json{{"bytes", bytes},
            {"needs", needs.input},
            {"predicts", needs.predicted},
            {"crossing_arcs", crosses(model)},
            {"labels", label_count(model)},
            {"training", as_object(model.training)},
            {"dev_scores", as_object(model.scores)}};
  for (const Stage stage : kStages) {
    if (!model.has(stage)) continue;
    const PackedWeights& weights = data.weights[index_of(stage)];
    json["stages"][std::string(kStageNames[index_of(stage)])] = {{"weights", weights.size()},
                                                                 {"bytes", weights.file_bytes()}};
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string as_text(const ModelData& data, uint64_t bytes) {
  const Description& model = data.description;
  const Needs needs(model);
  const auto joined = [](const std::vector<std::string_view>& names) {
    std::string list;
    for (const std::string_view name : names) list.append(list.empty() ? "" : " ").append(name);
    return list;
  };
  const auto section = [](std::string_view title, const Settings& settings) {
    std::string text = fmt::format("{}:\n", title);
    for (const auto& [name, value] : settings) text += fmt::format("  {:<18}{}\n", name, value);
    return text;
  };
  Settings sizes{{"file", format_bytes(bytes)}};
  for (const Stage stage : kStages) {
    if (!model.has(stage)) continue;
    const PackedWeights& weights = data.weights[index_of(stage)];
    sizes.emplace_back(
        kStageNames[index_of(stage)],
        fmt::format("{}, {} weights", format_bytes(weights.file_bytes()), weights.size()));
  }
  return section("Model", {{"needs", joined(needs.input)},
                           {"predicts", joined(needs.predicted)},
                           {"labels", std::to_string(label_count(model))},
                           {"crossing arcs", crosses(model) ? "yes" : "no"}}) +
         section("Size", sizes) + section("Training", model.training) +
         (model.scores.empty() ? "Scores: none, as it was trained without --dev\n"
                               : section("Scores on dev", model.scores));
}

ExitStatus run_info(const Command& command, const CommandLine& line) {
  const Arguments arguments(command, line);
  if (arguments.paths().size() != 1 || arguments.paths()[0] == "-") {
    fail<UsageError>("give one model file: arcmix info MODEL");
  }
  const File file = File::open(arguments.paths()[0]);
  const ModelData model = load_model(file);
  write_text("-", arguments.has("templates") ? model.description.templates.text()
                  : arguments.has("json")    ? as_json(model, file.size())
                                             : as_text(model, file.size()));
  return kSuccess;
}

}  // namespace

Command info_command() {
  return {"info",
          "Describe a model",
          "[OPTIONS] MODEL",
          "It shows the columns that the model needs, its size by stage, how it was trained, and "
          "its scores.",
          "arcmix info my.model",
          {{"json", "", "print JSON instead of text"},
           {"templates", "", "print only its feature templates, as `train --features` takes them"}},
          true,
          run_info};
}

}  // namespace arcmix
