#include "model/model_file.h"

#include <bit>

#include "base/atomic_file.h"

namespace arcmix {

void Description::write(ArchiveWriter& out) const {
  out.number(kHashingVersion);
  out.number(scheme.columns.to_ulong());
  out.number(scheme.xpos_is_tag ? 1 : 0);
  out.text(templates.text());
  out.number(crossing ? 1 : 0);
  out.number(piece_length);
  out.number(beam.most_heads);
  out.number(beam.margin);
  out.block<uint8_t>(longest_arcs);
  write_list(out, analyses);
  out.number(tag_components.size());
  for (const std::string& component : tag_components) out.text(component);
  write_list(out, labels);
  write_list(out, training);
  write_list(out, scores);
}

Description Description::read(ArchiveReader& in, const std::string& name) {
  Description model;
  if (const uint64_t version = in.number(); version != kHashingVersion) {
    fail("{}: the model has hashing version {}; it needs a newer arcmix", name, version);
  }
  model.scheme.columns = in.number(ColumnSet().set().to_ulong());
  model.scheme.xpos_is_tag = in.number(1) == 1;
  model.templates = TemplateSet::parse(in.text(), name + ": templates");
  model.crossing = in.number(1) == 1;
  model.piece_length = static_cast<uint32_t>(in.number(kLongestParse));
  model.beam.most_heads = static_cast<uint32_t>(in.number(kMostHeads));
  model.beam.margin = static_cast<Score>(in.number(kMaxWeight));
  in.block(model.longest_arcs);
  in.require(model.longest_arcs.size() == ArcLengths::kSlots &&
             std::ranges::min(model.longest_arcs) > 0);
  read_list(in, model.analyses);
  model.tag_components.resize(in.number(kMaxTagComponents));
  for (std::string& component : model.tag_components) component = in.text();
  read_list(in, model.labels);
  read_list(in, model.training);
  read_list(in, model.scores);
  in.require(model.piece_length > 0 && model.beam.most_heads > 0);
  in.require(!model.has(Stage::kTagger) || !model.analyses.empty());
  in.require(!model.has(Stage::kLabeller) || !model.labels.empty());
  return model;
}

void write_list(ArchiveWriter& out, const Settings& settings) {
  out.number(settings.size());
  for (const auto& [name, value] : settings) {
    out.text(name);
    out.text(value);
  }
}

void read_list(ArchiveReader& in, Settings& settings) {
  settings.resize(in.length(2 * sizeof(uint64_t)));
  for (auto& [name, value] : settings) {
    name = in.text();
    value = in.text();
  }
}

bool Description::has(Stage stage) const {
  if (stage == Stage::kTagger) return !templates[Section::kTagger].empty();
  return !templates[stage == Stage::kLabeller ? Section::kLabel : Section::kPruner].empty();
}

size_t Description::row_size(Stage stage) const {
  if (stage == Stage::kTagger) return std::bit_ceil(tag_components.size());
  return stage == Stage::kLabeller ? std::bit_ceil(labels.size()) : 1;
}

void save_model(const Description& description, const StageWeights& weights,
                const std::string& path) {
  AtomicFile target(path);
  ArchiveWriter out(target.file(), FileKind::kModel);
  description.write(out);
  for (const PackedWeights* stage : weights) stage->write(out);
  out.finish();
  target.commit();
}

ModelData load_model(const File& file) {
  ArchiveReader in(file, FileKind::kModel);
  ModelData model{Description::read(in, file.name()), {}, in.checksum()};
  for (PackedWeights& weights : model.weights) weights = PackedWeights::read(in);
  return model;
}

}  // namespace arcmix
