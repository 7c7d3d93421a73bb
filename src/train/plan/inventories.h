// Matches a corpus's lists of tags and labels with a model's.
#pragma once

#include <map>
#include <tuple>

#include "base/error.h"
#include "format/summary.h"

namespace arcmix {

inline auto name_of(const Analysis& tags) {
  return std::tuple<std::string_view, std::string_view, std::string_view>(tags.upos, tags.xpos,
                                                                          tags.feats);
}
inline std::string_view name_of(const Label& label) { return label.name; }

inline void add_counts(Analysis& sum, const Analysis& more) {
  sum.count += more.count;
  sum.with_lemma += more.with_lemma;
}
inline void add_counts(Label& sum, const Label& more) {
  sum.on_root += more.on_root;
  sum.on_others += more.on_others;
}

/// Its keys point into `items`.
template <class Item>
auto index_by_name(const std::vector<Item>& items) {
  std::map<decltype(name_of(items[0])), size_t> index;
  for (size_t i = 0; i < items.size(); ++i) index.emplace(name_of(items[i]), i);
  return index;
}

/// The items of `known` keep their places.
template <class Item>
std::vector<Item> merged(const std::vector<Item>& known, const std::vector<Item>& added,
                         size_t limit, std::string_view what) {
  const auto index = index_by_name(known);
  std::vector<Item> all = known;
  for (const Item& item : added) {
    const auto found = index.find(name_of(item));
    if (found == index.end()) {
      all.push_back(item);
    } else {
      add_counts(all[found->second], item);
    }
  }
  if (all.size() > limit) {
    fail("the data and ⟦--init-model⟧ together have more than the limit of {} {}", limit, what);
  }
  return all;
}

}  // namespace arcmix
