#include "doc/inventory.h"

#include "doc/row.h"

namespace arcmix {

Inventory::Inventory(const TagSchema& schema, const std::vector<Analysis>& analyses,
                     const std::vector<Label>& labels, std::shared_ptr<const Alphabet> alphabet)
    : schema_(schema), alphabet_(std::move(alphabet)) {
  const auto if_in = [&](Column column, std::string_view text) {
    return schema.columns[column] ? text : std::string_view();
  };
  tags_.reserve(analyses.size());
  for (const Analysis& analysis : analyses) {
    const auto id = static_cast<uint16_t>(tags_.size());
    tags_
        .emplace_back(if_in(kUposColumn, analysis.upos), if_in(kXposColumn, analysis.xpos),
                      if_in(kFeatsColumn, analysis.feats), schema)
        .id = id;
    analysis_ids_.emplace(hash_of(analysis.upos, analysis.xpos, analysis.feats), id);
  }
  for (const Label& label : labels) {
    const auto id = static_cast<uint16_t>(relations_.size());
    relations_.push_back({label.name, id, is_root_label(label.name)});
    label_ids_.emplace(label.name, id);
  }
}

uint16_t Inventory::find_analysis(uint64_t hash) const {
  const auto found = analysis_ids_.find(hash);
  return found == analysis_ids_.end() ? kUnlisted : found->second;
}

uint16_t Inventory::find_label(std::string_view name) const {
  const auto found = label_ids_.find(name);
  return found == label_ids_.end() ? kUnlisted : found->second;
}

}  // namespace arcmix
