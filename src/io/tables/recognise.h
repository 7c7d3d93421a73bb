#pragma once

#include "io/tables/sentence.h"

namespace arcmix {

/// Works out a file's layout from its name and its first sentence, whose lines are not yet split.
/// What is `given` stands, and then what a `global.columns` line says. It guesses the rest only
/// where the data leaves no doubt, and otherwise throws.
Layout recognise_layout(const TextSentence& first, const GivenFormat& given);

}  // namespace arcmix
