#include "doc/attributes.h"

namespace arcmix {

std::optional<ColumnSet> TagSchema::sources_of(Attribute attribute) const {
  const auto only = [&](Column column) {
    return columns[column] ? std::optional(ColumnSet().set(column)) : std::nullopt;
  };
  const auto with = [&](std::optional<ColumnSet> needed, Column if_there) {
    if (needed && columns[if_there]) needed->set(if_there);
    return needed;
  };
  switch (attribute) {
    case Attribute::kLemma:
      return only(kLemmaColumn);
    case Attribute::kStem:
      return with(ColumnSet(), kLemmaColumn);
    case Attribute::kTag:
      return xpos_is_tag ? with(only(kXposColumn), kUposColumn)
                         : with(only(kUposColumn), kFeatsColumn);
    case Attribute::kCoarse:
    case Attribute::kOpener:
    case Attribute::kCloser:
    case Attribute::kRival:
      return only(columns[kUposColumn] ? kUposColumn : kXposColumn);
    case Attribute::kUpos:
      return only(kUposColumn);
    case Attribute::kXpos:
      return only(kXposColumn);
    default:
      return comes_from_tags(attribute) ? only(kFeatsColumn) : ColumnSet();
  }
}

std::vector<std::string_view> names_of(ColumnSet columns) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i]) names.push_back(kColumnNames[i]);
  }
  return names;
}

}  // namespace arcmix
