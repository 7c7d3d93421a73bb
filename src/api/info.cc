#include <nlohmann/json.hpp>
#include "api/tools.h"
#include "base/byte_size.h"
#include "model/model_file.h"
#include "stages/lstm/lstm.h"
#include "stages/stage_list.h"

namespace arcmix {
namespace {

using Json = nlohmann::ordered_json;

Json as_object(const Record& record) {
  const auto as_value = []<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, std::monostate>) {
      return Json();
    } else {
      return Json(value);
    }
  };
  Json object = Json::object();
  for (const auto& [name, value] : record.fields())
    object[json_key(name)] = std::visit(as_value, value);
  return object;
}

struct Needs {
  explicit Needs(const ModelSpec& model)
      : input(names_of(model.tags() ? ColumnSet() : model.templates.columns_used(model.schema))) {
    input.insert(input.begin(), "FORM");
    for (const StageKind& kind : stage_kinds()) {
      if (model.has(kind.name))
        std::ranges::copy(kind.predicts(model), std::back_inserter(predicted));
    }
  }

  std::vector<std::string_view> input;
  std::vector<std::string_view> predicted;
};

bool crosses(const ModelSpec& model) { return model.parses() && model.crossing; }

size_t label_count(const ModelSpec& model) {
  if (model.templates[Section::kLabel].empty()) return 0;
  return std::ranges::count_if(model.labels,
                               [](const Label& label) { return !label.name.empty(); });
}

size_t weight_count(const ModelSpec& model, const PackedWeights& weights) {
  return weights.network().empty() ? weights.size() : Lstm(model).shape().weights();
}

std::string as_json(const StoredModel& data, uint64_t bytes) {
  const ModelSpec& model = data.spec;
  const Needs needs(model);
  Json json{{"bytes", bytes},
            {"needs", needs.input},
            {"predicts", needs.predicted},
            {"crossing_arcs", crosses(model)},
            {"confidence", model.is_calibrated()},
            {"labels", label_count(model)},
            {"training", as_object(data.provenance.training)},
            {"dev_scores", as_object(data.provenance.dev_scores)}};
  for (const auto& [stage, weights] : data.weights) {
    json["stages"][stage] = {{"weights", weight_count(model, weights)},
                             {"bytes", weights.file_bytes()},
                             {"fingerprint", fmt::format("{:016x}", weights.fingerprint())}};
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// Of a stage's lexicons and other tables.
uint64_t packed_bytes(const Record& settings) {
  uint64_t bytes = 0;
  for (const Record::Field& field : settings.fields()) {
    if (const auto* packed = std::get_if<std::vector<uint8_t>>(&field.value))
      bytes += packed->size();
  }
  return bytes;
}

std::string as_text(const StoredModel& data, uint64_t bytes) {
  const ModelSpec& model = data.spec;
  const Needs needs(model);
  const auto joined = [](const std::vector<std::string_view>& names) {
    std::string list;
    for (const std::string_view name : names) list.append(list.empty() ? "" : " ").append(name);
    return list;
  };
  const auto section = [](std::string_view title, const Record& record) {
    std::string text = fmt::format("{}:\n", title);
    for (const auto& [name, value] : record.fields()) {
      text += fmt::format("  {:<18}{}\n", name, to_text(value));
    }
    return text;
  };
  Record sizes{{"file", format_bytes(bytes)}};
  for (const auto& [stage, weights] : data.weights) {
    const uint64_t tables = packed_bytes(model.settings_of(stage));
    const size_t count = weight_count(model, weights);
    std::string size = fmt::format("{}, {} weights", format_bytes(weights.file_bytes()), count);
    if (tables > 0) {
      const std::string of_tables = fmt::format("{} of look-up tables", format_bytes(tables));
      size = count > 0 ? fmt::format("{}; {}", size, of_tables) : of_tables;
    }
    sizes.set(stage, size);
  }
  const Record& scores = data.provenance.dev_scores;
  return section("Model", {{"needs", joined(needs.input)},
                           {"predicts", joined(needs.predicted)},
                           {"labels", uint64_t{label_count(model)}},
                           {"crossing arcs", crosses(model)},
                           {"confidence", model.is_calibrated()}}) +
         section("Size", sizes) + section("Training", data.provenance.training) +
         (scores.fields().empty() ? "Scores: none, as it was trained without --dev\n"
                                  : section("Scores on dev", scores));
}

}  // namespace

std::string describe_model(const std::string& path, ModelView view) {
  const File file = File::open(path);
  const StoredModel model = load_model(file);
  return view == ModelView::kTemplates ? model.spec.templates.text()
         : view == ModelView::kJson    ? as_json(model, file.size())
                                       : as_text(model, file.size());
}

}  // namespace arcmix
