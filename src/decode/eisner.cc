#include "decode/eisner.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decode/eisner.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace arcmix::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kMostLanes = 8;

/// Scores of spans by width and then by first word (from 0). Spans of one width do not depend on
/// each other, so a vector works on several at once and never has to add across its lanes. Lanes
/// that reach past either end of the sentence find impossible spans there.
class SpanChart {
 public:
  SpanChart(size_t words, Arena& arena)
      : pitch_(words + kMostLanes),
        scores_(arena.filled(words * pitch_ + kMostLanes, kImpossible).data() + kMostLanes) {}
  Score& operator()(size_t width, size_t first) const {
    return scores_[static_cast<ptrdiff_t>(width * pitch_ + first)];
  }

 private:
  size_t pitch_;
  Score* scores_;
};

using Tag = hn::CappedTag<Score, kMostLanes>;
using Vector = hn::Vec<Tag>;

Vector load(const Score& first) { return hn::LoadU(Tag(), &first); }
Vector best_sum(Vector best, const Score& a, const Score& b) {
  return hn::Max(best, hn::Add(load(a), load(b)));
}

class Eisner {
 public:
  Eisner(const ArcMatrix& arcs, Arena& arena)
      : arcs_(arcs),
        words_(arcs.words()),
        left_arc_(words_, arena),
        right_arc_(words_, arena),
        left_half_(words_, arena),
        right_half_(words_, arena) {
    std::fill_n(&left_half_(0, 0), words_, 0);
    std::fill_n(&right_half_(0, 0), words_, 0);
    for (size_t width = 1; width < words_; ++width) fill(width);
  }

  void trace(Tree heads) {
    const size_t root = best_of(0, words_, [&](size_t word) { return with_root(word); });
    heads_ = heads;
    heads_[0] = heads_[root + 1] = 0;
    trace_left_half(root, 0);
    trace_right_half(words_ - 1 - root, root);
  }

  /// The outside pass: for each span, from the widest down, the best way to complete a tree round
  /// it.
  void find_best_scores(const ArcMatrix& best, Arena& arena) const {
    const SpanChart out_left(words_, arena);
    const SpanChart out_right(words_, arena);
    const SpanChart out_facing(words_, arena);
    for (size_t word = 0; word < words_; ++word) {
      best.at(0, word + 1) = with_root(word);
      out_left(word, 0) = std::max(kImpossible, with_root(word) - left_half_(word, 0));
      out_right(words_ - 1 - word, word) =
          std::max(kImpossible, with_root(word) - right_half_(words_ - 1 - word, word));
    }
    const std::span<Score> out_left_arc = arena.allocate<Score>(words_ + kMostLanes);
    const std::span<Score> out_right_arc = arena.allocate<Score>(words_ + kMostLanes);
    for (size_t width = words_ - 1; width > 0; --width) {
      for (size_t first = 0; first + width < words_; first += hn::Lanes(Tag())) {
        const size_t last = first + width;
        Vector left = load(out_left(width, first));
        Vector right = load(out_right(width, first));
        Vector left_arc = hn::Set(Tag(), kImpossible);
        Vector right_arc = left_arc;
        for (size_t k = 1; last + k < words_; ++k) {
          right = best_sum(right, out_facing(width + k, first), left_half_(k - 1, last + 1));
          left = best_sum(left, out_left(width + k, first), left_arc_(k, last));
          right_arc = best_sum(right_arc, out_right(width + k, first), right_half_(k, last));
        }
        for (size_t k = 1; k < std::min(first + hn::Lanes(Tag()), words_ - width); ++k) {
          left = best_sum(left, out_facing(width + k, first - k), right_half_(k - 1, first - k));
          right = best_sum(right, out_right(width + k, first - k), right_arc_(k, first - k));
          left_arc = best_sum(left_arc, out_left(width + k, first - k), left_half_(k, first - k));
        }
        hn::StoreU(left, Tag(), &out_left(width, first));
        hn::StoreU(right, Tag(), &out_right(width, first));
        hn::StoreU(hn::Max(left_arc, left), Tag(), &out_left_arc[first]);
        hn::StoreU(hn::Max(right_arc, right), Tag(), &out_right_arc[first]);
      }
      for (size_t first = 0; first + width < words_; ++first) {
        const size_t a = first + 1;
        const size_t b = a + width;
        best.at(a, b) = out_right_arc[first] + right_arc_(width, first);
        best.at(b, a) = out_left_arc[first] + left_arc_(width, first);
        out_facing(width, first) = std::max({kImpossible, out_right_arc[first] + arcs_.at(a, b),
                                             out_left_arc[first] + arcs_.at(b, a)});
      }
    }
  }

 private:
  Score with_root(size_t word) const {
    return arcs_.at(0, word + 1) + left_half_(word, 0) + right_half_(words_ - 1 - word, word);
  }

  void fill(size_t width) const {
    const Vector floor = hn::Set(Tag(), kImpossible);
    for (size_t first = 0; first + width < words_; ++first) {
      right_arc_(width, first) = arcs_.at(first + 1, first + width + 1);
      left_arc_(width, first) = arcs_.at(first + width + 1, first + 1);
    }
    for (size_t first = 0; first + width < words_; first += hn::Lanes(Tag())) {
      Vector facing = hn::Max(floor, load(left_half_(width - 1, first + 1)));
      Vector left = floor;
      Vector right = floor;
      for (size_t k = 1; k < width; ++k) {
        facing = best_sum(facing, right_half_(k, first), left_half_(width - 1 - k, first + k + 1));
        left = best_sum(left, left_half_(k, first), left_arc_(width - k, first + k));
        right = best_sum(right, right_arc_(k, first), right_half_(width - k, first + k));
      }
      const auto finish = [&](Score& arc, Score& half, Vector best_half) HWY_ATTR {
        const Vector with_arc = hn::Max(floor, hn::Add(facing, load(arc)));
        hn::StoreU(with_arc, Tag(), &arc);
        hn::StoreU(hn::Max(best_half, with_arc), Tag(), &half);
      };
      finish(left_arc_(width, first), left_half_(width, first), left);
      finish(right_arc_(width, first), right_half_(width, first), right);
    }
  }

  void trace_left_half(size_t width, size_t first) {
    if (width == 0) return;
    const size_t k = best_of(
        0, width, [&](size_t i) { return left_half_(i, first) + left_arc_(width - i, first + i); });
    heads_[first + k + 1] = static_cast<Position>(first + width + 1);
    trace_left_half(k, first);
    trace_facing(width - k, first + k);
  }

  void trace_right_half(size_t width, size_t first) {
    if (width == 0) return;
    const size_t k = best_of(1, width + 1, [&](size_t i) {
      return right_arc_(i, first) + right_half_(width - i, first + i);
    });
    heads_[first + k + 1] = static_cast<Position>(first + 1);
    trace_facing(k, first);
    trace_right_half(width - k, first + k);
  }

  void trace_facing(size_t width, size_t first) {
    const size_t k = best_of(0, width, [&](size_t i) {
      return right_half_(i, first) + left_half_(width - 1 - i, first + i + 1);
    });
    trace_right_half(k, first);
    trace_left_half(width - 1 - k, first + k + 1);
  }

  const ArcMatrix& arcs_;
  size_t words_;
  SpanChart left_arc_;    // The last word heads the first; the first's outer half is still open.
  SpanChart right_arc_;   // The reverse.
  SpanChart left_half_;   // The last word with all its descendants on the left.
  SpanChart right_half_;  // The first word with all its descendants on the right.
  Tree heads_;
};

}  // namespace

void run_eisner(const ArcMatrix& arcs, Tree heads, const ArcMatrix* best, Arena& arena) {
  Eisner eisner(arcs, arena);
  eisner.trace(heads);
  if (best != nullptr) eisner.find_best_scores(*best, arena);
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(run_eisner);

Tree best_projective_tree(const ArcMatrix& arcs, Arena& arena) {
  const Tree heads = arena.allocate<Position>(arcs.words() + 1);
  const Arena::Scope scope(arena);
  HWY_DYNAMIC_DISPATCH(run_eisner)(arcs, heads, nullptr, arena);
  return heads;
}

MaxMarginals max_marginals(const ArcMatrix& arcs, Arena& arena) {
  const MaxMarginals result{arena.allocate<Position>(arcs.words() + 1),
                            ArcMatrix(arcs.words(), kImpossible, arena)};
  const Arena::Scope scope(arena);
  HWY_DYNAMIC_DISPATCH(run_eisner)(arcs, result.best_tree, &result.best_with, arena);
  return result;
}

Tree projectivise(ConstTree gold, Arena& arena) {
  constexpr Score kParent = 1 << 16;
  constexpr Score kGrandparent = 16;
  const ArcMatrix arcs(gold.size() - 1, 0, arena);
  for (size_t word = 1; word < gold.size(); ++word) {
    arcs.at(gold[word], word) = kParent;
    Score score = kGrandparent;
    for (Position above = gold[word]; above != 0 && score > 0; above = gold[above]) {
      arcs.at(gold[above], word) = score--;
    }
  }
  return best_projective_tree(arcs, arena);
}

}  // namespace arcmix
#endif
