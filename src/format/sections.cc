#include "format/sections.h"

#include <bit>

namespace arcmix {
namespace {

constexpr uint64_t kMostSections = 1024;
constexpr uint64_t kMostFields = 1024;

struct ValueWriter {
  void operator()(std::monostate /*nothing*/) const {}
  void operator()(bool flag) const { out.number(flag ? 1 : 0); }
  void operator()(uint64_t number) const { out.number(number); }
  void operator()(double real) const { out.number(std::bit_cast<uint64_t>(real)); }
  void operator()(const std::string& text) const { out.text(text); }
  void operator()(const std::vector<uint8_t>& bytes) const { out.block<uint8_t>(bytes); }
  void operator()(const std::vector<std::string>& list) const {
    out.number(list.size());
    for (const std::string& text : list) out.text(text);
  }

  ArchiveWriter& out;
};

struct ValueReader {
  void operator()(std::monostate /*nothing*/) const {}
  void operator()(bool& flag) const { flag = in.number(1) == 1; }
  void operator()(uint64_t& number) const { number = in.number(); }
  void operator()(double& real) const { real = std::bit_cast<double>(in.number()); }
  void operator()(std::string& text) const { text = in.text(); }
  void operator()(std::vector<uint8_t>& bytes) const { in.block(bytes); }
  void operator()(std::vector<std::string>& list) const {
    list.resize(in.length(sizeof(uint64_t)));
    for (std::string& text : list) text = in.text();
  }

  ArchiveReader& in;
};

template <size_t... kTypes>
Record::Value empty_value(size_t type, std::index_sequence<kTypes...> /*all*/) {
  return std::array{Record::Value(std::in_place_index<kTypes>)...}[type];
}

}  // namespace

ArchiveWriter& SectionWriter::begin(std::string name, uint64_t version) {
  directory_.push_back({std::move(name), version, archive_.offset()});
  return archive_;
}

void SectionWriter::finish() {
  const uint64_t start = archive_.offset();
  archive_.number(directory_.size());
  for (const SectionEntry& entry : directory_) {
    archive_.text(entry.name);
    archive_.number(entry.version);
    archive_.number(entry.offset);
  }
  archive_.number(start);
  archive_.finish();
}

SectionReader::SectionReader(ArchiveReader& archive) : archive_(archive) {
  archive.seek(archive.file_bytes() - sizeof(uint64_t));
  archive.seek(archive.number());
  for (uint64_t left = archive.number(kMostSections); left > 0; --left) {
    unopened_.push_back({archive.text(), archive.number(), archive.number()});
  }
}

bool SectionReader::has(std::string_view name) const {
  return std::ranges::find(unopened_, name, &SectionEntry::name) != unopened_.end();
}

ArchiveReader& SectionReader::open(std::string_view name, uint64_t newest) {
  const auto entry = std::ranges::find(unopened_, name, &SectionEntry::name);
  archive_.require(entry != unopened_.end());
  if (entry->version > newest) {
    archive_.refuse_as_newer(fmt::format("version {} of the section '{}'", entry->version, name));
  }
  archive_.seek(entry->offset);
  unopened_.erase(entry);
  return archive_;
}

void SectionReader::finish(std::initializer_list<std::string_view> later) const {
  for (const SectionEntry& entry : unopened_) {
    if (std::ranges::count(later, entry.name) > 0) continue;
    archive_.refuse_as_newer(fmt::format("a section '{}'", entry.name));
  }
}

void write_record(ArchiveWriter& out, const Record& record) {
  out.number(record.fields().size());
  for (const auto& [name, value] : record.fields()) {
    out.text(name);
    out.number(value.index());
    std::visit(ValueWriter{out}, value);
  }
}

Record read_record(ArchiveReader& in) {
  constexpr size_t kTypes = std::variant_size_v<Record::Value>;
  Record record;
  for (uint64_t left = in.number(kMostFields); left > 0; --left) {
    const std::string name = in.text();
    const uint64_t type = in.number();
    if (type >= kTypes) in.refuse_as_newer(fmt::format("a new type of value for '{}'", name));
    Record::Value value = empty_value(type, std::make_index_sequence<kTypes>());
    std::visit(ValueReader{in}, value);
    record.set(name, std::move(value));
  }
  return record;
}

void write_inventories(SectionWriter& out, const std::vector<Analysis>& analyses,
                       const std::vector<Label>& labels) {
  ArchiveWriter& tags = out.begin("tags");
  tags.number(analyses.size());
  for (const Analysis& analysis : analyses) {
    tags.text(analysis.upos);
    tags.text(analysis.xpos);
    tags.text(analysis.feats);
    tags.number(analysis.count);
    tags.number(analysis.with_lemma);
  }
  ArchiveWriter& names = out.begin("labels");
  names.number(labels.size());
  for (const Label& label : labels) {
    names.text(label.name);
    names.number(label.on_root);
    names.number(label.on_others);
  }
}

void read_inventories(SectionReader& in, std::vector<Analysis>& analyses,
                      std::vector<Label>& labels) {
  ArchiveReader& tags = in.open("tags");
  for (uint64_t left = tags.number(kMaxAnalyses); left > 0; --left) {
    analyses.push_back({tags.text(), tags.text(), tags.text(), tags.number(), tags.number()});
  }
  ArchiveReader& names = in.open("labels");
  for (uint64_t left = names.number(kMaxLabels); left > 0; --left) {
    labels.push_back({names.text(), names.number(), names.number()});
  }
}

}  // namespace arcmix
