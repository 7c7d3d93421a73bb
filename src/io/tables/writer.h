#pragma once

#include <span>
#include <string>

#include "io/tables/confidence.h"

namespace arcmix {

/// The plan with columns added at its end, if it has no place for the tags or the tree.
std::optional<ColumnPlan> extend_plan(const ColumnPlan& plan, Rewrite rewrite);

/// Appends `sentence` in the layout that it came in, with tabs and line feeds. Comments, ranges and
/// every column that `rewrite` does not name stay as they were, but a new tree takes with it what
/// belonged to the old one: DEPS, empty nodes, PHEAD and probabilities. Lines are padded to
/// `least_width` columns.
void write_back(const TextSentence& sentence, Rewrite rewrite, std::string& out,
                size_t least_width = 0);

/// The columns that the tokens fill in Malt-TAB.
size_t malt_columns(std::span<const Row> tokens);

/// Appends the tokens alone as a sentence in `format`. Malt-TAB gets `malt_width` columns, which
/// must be the same for a whole file.
void write_tokens(std::span<const Row> tokens, Format format, size_t malt_width, std::string& out);
void write_tokens(std::span<const Row> tokens, const ColumnPlan& plan, size_t width,
                  std::string& out);

}  // namespace arcmix
