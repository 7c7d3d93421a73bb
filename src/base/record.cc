#include "base/record.h"

#include <algorithm>

namespace arcmix {

const Record::Value* Record::find(std::string_view name) const {
  const auto found = std::ranges::find(fields_, name, &Field::name);
  return found == fields_.end() ? nullptr : &found->value;
}

void Record::set(std::string_view name, Value value) {
  auto found = std::ranges::find(fields_, name, &Field::name);
  if (found == fields_.end()) found = fields_.insert(found, {std::string(name), {}});
  found->value = std::move(value);
}

uint64_t Record::number(std::string_view name, uint64_t least, uint64_t most) const {
  const uint64_t value = get<uint64_t>(name);
  require(least <= value && value <= most, name);
  return value;
}

std::string to_text(const Record::Value& value) {
  struct Writer {
    std::string operator()(std::monostate /*nothing*/) const { return "none"; }
    std::string operator()(bool flag) const { return flag ? "yes" : "no"; }
    std::string operator()(uint64_t number) const { return std::to_string(number); }
    std::string operator()(double real) const { return fmt::format("{:.2f}", real); }
    std::string operator()(const std::string& text) const { return text; }
    std::string operator()(const std::vector<std::string>& list) const {
      return fmt::format("{} names", list.size());
    }
    std::string operator()(const std::vector<uint8_t>& bytes) const {
      return fmt::format("{} bytes", bytes.size());
    }
  };
  return std::visit(Writer(), value);
}

}  // namespace arcmix
