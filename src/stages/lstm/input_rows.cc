#include "stages/lstm/input_rows.h"

#include <cstring>

#include "base/record.h"

namespace arcmix {

InputRows::InputRows(std::span<const std::string> attributes, std::span<const uint8_t> slots) {
  Record::require(attributes.size() <= kMostAttributes, "attributes");
  for (const std::string& name : attributes) {
    const std::optional<Attribute> attribute = find_name<Attribute>(kAttributeNames, name);
    Record::require(attribute && !comes_from_tags(*attribute), "attributes");
    features_.push_back({attribute.value_or(Attribute::kForm), hash32(name)});
  }
  Record::require(!slots.empty() && slots.size() % sizeof(uint64_t) == 0, "slots");
  blocks_.resize(slots.size() / sizeof(uint64_t));
  for (size_t i = 0; i < blocks_.size(); ++i) {
    std::memcpy(&blocks_[i].bits, &slots[i * sizeof(uint64_t)], sizeof(uint64_t));
    blocks_[i].first_row = static_cast<uint16_t>(rows_);
    rows_ += std::popcount(blocks_[i].bits);
  }
  Record::require(rows_ <= kMostRows, "slots");
}

std::span<const uint16_t> InputRows::rows_of(const Token& token, Shown shown,
                                             Buffer& buffer) const {
  size_t count = 0;
  for_each_slot(token, shown, [&](size_t slot) {
    if (const std::optional<uint16_t> row = row_of(slot)) buffer[count++] = *row;
  });
  return std::span(buffer).first(count);
}

}  // namespace arcmix
