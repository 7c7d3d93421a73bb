#pragma once

#include "train/options.h"
#include "weights/sparse_update.h"
#include "weights/weight_table.h"

namespace arcmix {

/// The change that a sentence's mistakes call for, with each key once. For each mistake, with
/// d = features(wanted) - features(chosen), the change is t * d, where
///
///   perceptron, averaged:  t is a constant;
///   passive-aggressive:    t = min((cost - w.d) / |d|^2, 1), the least change that
///                          makes the wanted answer win by the cost (Crammer et al., 2006).
std::span<KeyWeight> learn_from(std::span<const Mistake> mistakes, Learner learner,
                                const WeightTable& weights, Arena& arena);

constexpr Weight kPerceptronStep = kOne / 64;

}  // namespace arcmix
