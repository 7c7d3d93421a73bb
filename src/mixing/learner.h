#pragma once

#include <array>
#include <string_view>

#include "arcmix/training_options.h"
#include "weights/sparse_update.h"
#include "weights/weight_view.h"

namespace arcmix {

constexpr std::array<std::string_view, 3> kLearnerNames{"passive-aggressive", "averaged",
                                                        "perceptron"};

/// The change that a sentence's mistakes call for, with each key once. For each mistake, with
/// d = features(wanted) - features(chosen), the change is t * d, where
///
///   perceptron, averaged:  t is a constant;
///   passive-aggressive:    t = min((cost - w.d) / |d|^2, 1), the least change that
///                          makes the wanted answer win by the cost (Crammer et al., 2006).
std::span<KeyWeight> learn_from(std::span<const Mistake> mistakes, Learner learner,
                                const WeightView& weights, Arena& arena);

constexpr Weight kPerceptronStep = kOne / 64;

}  // namespace arcmix
