// Facts about the heads of a sentence's tokens. All run in about linear time.
#pragma once

#include <optional>
#include <span>

#include "base/arena.h"
#include "corpus/sentence.h"

namespace arcmix {

/// The words whose head is not missing.
size_t count_heads(std::span<const Row> tokens);

inline bool has_all_heads(std::span<const Row> tokens) {
  return count_heads(tokens) == tokens.size();
}

/// Whether any word has a head or a label.
bool has_any_arc(std::span<const Row> tokens);

/// The label `root` says so too, where the head is missing.
bool is_given_as_root(const Row& token);

/// A word (from 1) on a cycle, or 0 if there is none. Every head must be in range, or missing.
size_t find_cycle(std::span<const Row> tokens, Arena& arena);

struct TreeFault {
  size_t word;  // From 1.
  std::string cause;
};

/// A cycle or, with `one_root`, a second root.
std::optional<TreeFault> find_tree_fault(std::span<const Row> tokens, bool one_root,
                                         Arena& arena);

/// The arcs that pass over a word which their head does not dominate. There may be no cycle. Where
/// heads are missing, it counts the arcs that must go for the others not to cross.
size_t count_crossing_arcs(std::span<const Row> tokens, Arena& arena);

/// Makes a tree agree with the heads of `given`, which has no `find_tree_fault`. A word that has no
/// given head and would close a cycle, or be a second root, goes under the root. It looks at no
/// scores, and is for the arcs between the pieces of a long sentence.
void restore_given_heads(std::span<const Row> given, std::span<Row> tree, Arena& arena);

/// Where several words have head 0, attaches the others to the first that is not punctuation.
void keep_one_root(std::span<Row> tokens);

}  // namespace arcmix
