#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"

namespace arcmix {

/// Named, typed values in a fixed order: a stage's settings, a run's identity, dev scores.
class Record {
 public:
  /// Files store a value's type by its place in this list, so a new type goes at the end.
  using Value = std::variant<std::monostate, bool, uint64_t, double, std::string,
                             std::vector<std::string>, std::vector<uint8_t>>;

  struct Field {
    std::string name;
    Value value;
    bool operator==(const Field&) const = default;
  };

  Record() = default;
  Record(std::initializer_list<Field> fields) : fields_(fields) {}
  bool operator==(const Record&) const = default;

  const std::vector<Field>& fields() const { return fields_; }
  /// Null if there is no such field.
  const Value* find(std::string_view name) const;
  /// A new field goes last.
  void set(std::string_view name, Value value);

  /// Records come from files, so these throw if the field is missing or out of its type or range.
  template <class T>
  const T& get(std::string_view name) const {
    const T* value = std::get_if<T>(find(name));
    require(value != nullptr, name);
    return *value;
  }
  uint64_t number(std::string_view name, uint64_t least, uint64_t most) const;

  static void require(bool sound, std::string_view name) {
    if (!sound) fail("the file is damaged: its setting '{}' makes no sense", name);
  }

 private:
  std::vector<Field> fields_;
};

/// For people: `none`, `yes`, `no`, a real number to two places, or the length of a list.
std::string to_text(const Record::Value& value);

}  // namespace arcmix
