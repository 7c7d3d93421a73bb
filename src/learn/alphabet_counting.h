#pragma once

#include "learn/recipe.h"

namespace arcmix {

/// A collective. The alphabet of a new model, from the characters of the training data.
Alphabet count_alphabet(const CountingPass& pass);

}  // namespace arcmix
