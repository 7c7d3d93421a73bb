#include "stages/tagger/tag_set.h"

#include <bit>
#include <map>
#include <numeric>

#include "base/error.h"
#include "base/strings.h"

namespace arcmix {
namespace {

using ComponentNames = std::vector<std::string>;

/// More different tags than this do not fit as components beside the features.
constexpr size_t kMostWholeTags = 160;

bool has_tags(const Analysis& analysis, const TagSchema& schema) {
  return (schema.columns[kUposColumn] && !analysis.upos.empty()) ||
         (schema.columns[kXposColumn] && !analysis.xpos.empty());
}

class ComponentNamer {
 public:
  ComponentNamer(const ModelSpec& model, const ComponentNames& components) : schema_(model.schema) {
    // An earlier model's choice holds, however many tags new data adds.
    const auto is_letter = [](const std::string& name) { return name.starts_with("letter"); };
    std::map<std::string_view, bool> tags;
    for (const Analysis& analysis : model.analyses) tags[analysis.xpos];
    whole_xpos_ = components.empty() ? schema_.xpos_is_tag && tags.size() <= kMostWholeTags
                                     : std::ranges::none_of(components, is_letter);
  }

  bool has_whole_xpos() const { return whole_xpos_; }

  ComponentNames category_of(const Analysis& analysis) const {
    ComponentNames names;
    if (schema_.columns[kUposColumn]) names.push_back("upos " + analysis.upos);
    if (schema_.columns[kXposColumn] && whole_xpos_) names.push_back("xpos " + analysis.xpos);
    if (names.empty()) names.push_back("start " + analysis.xpos.substr(0, 2));
    return names;
  }

  ComponentNames details_of(const Analysis& analysis) const {
    ComponentNames names;
    if (schema_.columns[kFeatsColumn]) {
      for_each_piece(analysis.feats, '|',
                     [&](std::string_view feat) { names.push_back("feat " + std::string(feat)); });
    }
    if (schema_.columns[kXposColumn] && !whole_xpos_) {
      for (size_t i = 0; i < analysis.xpos.size(); ++i) {
        if (analysis.xpos[i] == '-') continue;
        names.push_back(fmt::format("letter {} {}", i, static_cast<uint8_t>(analysis.xpos[i])));
      }
    }
    return names;
  }

 private:
  const TagSchema& schema_;
  bool whole_xpos_;
};

}  // namespace

TagSet::TagSet(const ModelSpec& model, const std::vector<std::string>& components) {
  members_.reserve(model.analyses.size());
  for (const Analysis& tags : model.analyses) {
    members_.push_back({kUntagged, {}, {tags.upos, tags.xpos, tags.feats, model.schema}});
  }
  Record::require(components.size() <= kMostComponents, "components");
  std::map<std::string_view, uint16_t> component_ids;
  for (const std::string& name : components) {
    component_ids.emplace(name, component_ids.size());
    columns_.push_back(name.starts_with("upos")   ? kUposColumn
                       : name.starts_with("feat") ? kFeatsColumn
                                                  : kXposColumn);
  }
  const auto ids_of = [&](const ComponentNames& names) {
    std::vector<uint16_t> ids;
    for (const std::string& name : names) {
      const auto known = component_ids.find(name);
      if (known == component_ids.end() || std::ranges::count(ids, known->second) > 0) continue;
      ids.push_back(known->second);
    }
    return ids;
  };

  std::vector<uint16_t> by_count(model.analyses.size());
  std::iota(by_count.begin(), by_count.end(), 0);
  std::ranges::stable_sort(by_count, std::greater(),
                           [&](uint16_t id) { return model.analyses[id].count; });
  const ComponentNamer namer(model, components);
  in_category_.set(kUposColumn).set(kXposColumn, namer.has_whole_xpos());
  std::map<ComponentNames, uint16_t> category_ids;
  for (const uint16_t id : by_count) {
    const Analysis& analysis = model.analyses[id];
    if (!has_tags(analysis, model.schema) || analysis.count == 0) continue;
    const auto [entry, is_new] =
        category_ids.emplace(namer.category_of(analysis), categories_.size());
    if (is_new) categories_.push_back({ids_of(entry->first), {}});
    categories_[entry->second].members.push_back(id);
    members_[id].category = entry->second;
    members_[id].components = ids_of(namer.details_of(analysis));
  }
  if (categories_.empty()) fail("the model has a tagger but no tags");
  flatten(static_cast<uint16_t>(std::bit_ceil(components.size())));
}

std::span<const uint16_t> TagSet::in_columns(std::span<const uint16_t> components,
                                             ColumnSet columns, Arena& arena) const {
  BoundedList<uint16_t> kept(arena, components.size());
  for (const uint16_t component : components) {
    if (columns[columns_[component]]) kept.push_back(component);
  }
  return kept.items();
}

/// Lists of one length are scored without a mispredicted branch at the end of each.
void TagSet::flatten(uint16_t missing) {
  std::map<uint32_t, int32_t> groups;
  for (Category& category : categories_) {
    std::array terms{missing, missing};
    std::ranges::copy(category.components, terms.begin());
    const uint32_t coarse = members_[category.members[0]].tags[Attribute::kCoarse];
    category_columns_.add(terms[0], terms[1], groups.emplace(coarse, groups.size()).first->second);
    for (const uint16_t id : category.members) {
      category.width = std::max(category.width, members_[id].components.size());
    }
    for (const uint16_t id : category.members) {
      const std::vector<uint16_t>& components = members_[id].components;
      category.details.insert(category.details.end(), components.begin(), components.end());
      category.details.insert(category.details.end(), category.width - components.size(), missing);
    }
  }
}

void TagSet::extend_components(const ModelSpec& model, std::vector<std::string>& components) {
  const ComponentNamer namer(model, components);
  std::map<std::string, std::pair<bool, uint64_t>> importance;
  for (const Analysis& analysis : model.analyses) {
    for (const std::string& name : namer.category_of(analysis)) {
      importance[name] = {true, importance[name].second + analysis.count};
    }
    for (const std::string& name : namer.details_of(analysis)) {
      importance[name].second += analysis.count;
    }
  }
  for (const std::string& name : components) importance.erase(name);
  std::vector<std::pair<std::string, std::pair<bool, uint64_t>>> added(importance.begin(),
                                                                       importance.end());
  std::ranges::stable_sort(added, std::greater(), [](const auto& entry) { return entry.second; });
  for (const auto& entry : added) components.push_back(entry.first);
}

}  // namespace arcmix
