#pragma once

#include <string>

#include "eval/tally.h"
#include "io/tables/confidence.h"

namespace arcmix {

/// SVGs of a sentence, one for each row of words that fits a page: the system's arcs above the
/// words, shaded by `probabilities`, with its errors marked, and below them the gold arcs that it
/// missed. `gold` and `probabilities` may be empty, and any head missing. Right-to-left text runs
/// from the right.
std::string draw_trees(std::span<const Row> gold, std::span<const Row> system,
                       Convention convention,
                       std::span<const WordProbabilities> probabilities = {});

/// The CSS that they need.
constexpr std::string_view kTreeStyle = R"(
.tree { display: block; max-width: 100%; min-width: calc(var(--width) * .7); height: auto }
.tree text { fill: currentColor; text-anchor: middle; font-size: 11px; unicode-bidi: plaintext; white-space: pre }
.tree path { fill: none; stroke: currentColor } .tree .tip { fill: currentColor }
.tree g text { stroke: #fff; stroke-width: 4px; paint-order: stroke } .tree .word { font-size: 15px }
.tree path.shade { stroke: #ffb300; stroke-width: 7; stroke-linejoin: round } .tree rect { fill: #ffb300 } .tree rect.paper { fill: #fff }
.tree g.boxed text { stroke: none } .shaded { background: #ffd166; padding: 0 .2em }
.right, .arc, .tag { color: #5a6272 } .unscored { color: #b6bcc8 } .wrong-label { color: #8f4700 }
.wrong-head { color: #d1242f; stroke-width: 1.8 } .gold { color: #1f62c4; stroke-dasharray: 4 2 }
.tree .number { color: #8a92a3; font-size: 10px }
)";

}  // namespace arcmix
