#include "stages/labeller/label_rules.h"

#include "base/hash.h"

namespace arcmix {
namespace {

std::vector<std::string> commonest(const std::map<std::string, uint64_t>& counts) {
  std::vector<std::string> names;
  for (const auto& [name, count] : counts) {
    if (!name.empty()) names.push_back(name);
  }
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return counts.at(name); });
  names.resize(std::min(names.size(), LabelRules::kMostRanks));
  return names;
}

const std::vector<std::string>& ranked(const Record& settings, std::string_view name) {
  const auto& names = settings.get<std::vector<std::string>>(name);
  Record::require(names.size() <= LabelRules::kMostRanks, name);
  return names;
}

template <class Items, class Item>
uint8_t rank_among(const Items& items, const Item& item) {
  const auto found = std::ranges::find(items, item);
  return found == items.end() ? LabelRules::kUnranked : found - items.begin();
}

}  // namespace

Record LabelRules::ranks_for(const ModelSpec& model) {
  std::map<std::string, uint64_t> labels;
  std::map<std::string, uint64_t> tags;
  for (const Label& label : model.labels) labels[label.name] = label.on_root + label.on_others;
  for (const Analysis& analysis : model.analyses) {
    tags[std::string(coarse_name(analysis.upos, analysis.xpos, model.schema))] += analysis.count;
  }
  return {{"ranked labels", commonest(labels)},
          {"ranked tags", commonest(tags)},
          {"rules", std::vector<uint8_t>()}};
}

std::vector<LabelRules::Rule> LabelRules::rules_in(const Record& settings) {
  const auto& bytes = settings.get<std::vector<uint8_t>>("rules");
  Record::require(bytes.size() % sizeof(Rule) == 0, "rules");
  std::vector<Rule> rules(bytes.size() / sizeof(Rule));
  std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(rules.data()));
  for (const Rule& rule : rules) {
    Record::require(rule.partner < kPartners && std::max(rule.label, rule.other) < kMostRanks,
                    "rules");
  }
  return rules;
}

void LabelRules::store(std::span<const Rule> rules, Record& settings) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(rules.data());
  settings.set("rules", std::vector<uint8_t>(bytes, bytes + rules.size_bytes()));
}

LabelRules::LabelRules(const ModelSpec& model, const Record& settings) {
  if (settings.fields().empty()) return;
  const std::vector<std::string>& labels = ranked(settings, "ranked labels");
  for (const Label& label : model.labels) label_ranks_.push_back(rank_among(labels, label.name));
  for (const std::string& tag : ranked(settings, "ranked tags")) tags_.push_back(hash32(tag));
  for (const Rule& rule : rules_in(settings)) {
    empty_ = false;
    banned_[rule.partner][rule.other].set(rule.label);
    if (rule.partner == kHeadLabel) banned_above_[rule.label].set(rule.other);
  }
}

uint8_t LabelRules::rank_of_tag(uint32_t coarse_tag) const { return rank_among(tags_, coarse_tag); }

}  // namespace arcmix
