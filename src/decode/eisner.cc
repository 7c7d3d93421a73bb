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
/// past the sentence's end hold rubbish that no real span reads.
class SpanChart {
 public:
  SpanChart(size_t words, Arena& arena)
      : pitch_(words + kMostLanes), scores_(arena.allocate<Score>(words * pitch_).data()) {
    std::fill_n(scores_, pitch_, 0);
  }
  Score& operator()(size_t width, size_t first) const { return scores_[width * pitch_ + first]; }

 private:
  size_t pitch_;
  Score* scores_;
};

class Eisner {
 public:
  Eisner(const ArcMatrix& arcs, Arena& arena)
      : arcs_(arcs),
        words_(arcs.words()),
        left_arc_(words_, arena),
        right_arc_(words_, arena),
        left_half_(words_, arena),
        right_half_(words_, arena) {}

  void decode(Tree heads) {
    for (size_t width = 1; width < words_; ++width) fill(width);
    const size_t root = best_of(0, words_, [&](size_t word) {
      return arcs_.at(0, word + 1) + left_half_(word, 0) + right_half_(words_ - 1 - word, word);
    });
    heads_ = heads;
    heads_[0] = heads_[root + 1] = 0;
    trace_left_half(root, 0);
    trace_right_half(words_ - 1 - root, root);
  }

 private:
  void fill(size_t width) const {
    const hn::CappedTag<Score, kMostLanes> tag;
    const auto floor = hn::Set(tag, kImpossible);
    const auto sum = [&](const Score& a, const Score& b)
                         HWY_ATTR { return hn::Add(hn::LoadU(tag, &a), hn::LoadU(tag, &b)); };
    for (size_t first = 0; first + width < words_; ++first) {
      right_arc_(width, first) = arcs_.at(first + 1, first + width + 1);
      left_arc_(width, first) = arcs_.at(first + width + 1, first + 1);
    }
    for (size_t first = 0; first + width < words_; first += hn::Lanes(tag)) {
      auto facing = hn::Max(floor, hn::LoadU(tag, &left_half_(width - 1, first + 1)));
      auto left = floor;
      auto right = floor;
      for (size_t k = 1; k < width; ++k) {
        facing =
            hn::Max(facing, sum(right_half_(k, first), left_half_(width - 1 - k, first + k + 1)));
        left = hn::Max(left, sum(left_half_(k, first), left_arc_(width - k, first + k)));
        right = hn::Max(right, sum(right_arc_(k, first), right_half_(width - k, first + k)));
      }
      const auto finish = [&](Score& arc, Score& half, auto best_half) HWY_ATTR {
        const auto with_arc = hn::Max(floor, hn::Add(facing, hn::LoadU(tag, &arc)));
        hn::StoreU(with_arc, tag, &arc);
        hn::StoreU(hn::Max(best_half, with_arc), tag, &half);
      };
      finish(left_arc_(width, first), left_half_(width, first), left);
      finish(right_arc_(width, first), right_half_(width, first), right);
    }
  }

  /// The first best choice. Tracing works the choices out again, so filling stores none.
  template <class ScoreOf>
  static size_t best_of(size_t begin, size_t end, ScoreOf score_of) {
    size_t best = begin;
    Score best_score = score_of(begin);
    for (size_t choice = begin + 1; choice < end; ++choice) {
      const Score score = score_of(choice);
      best = score > best_score ? choice : best;
      best_score = std::max(score, best_score);
    }
    return best;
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

void run_eisner(const ArcMatrix& arcs, Tree heads, Arena& arena) {
  Eisner(arcs, arena).decode(heads);
}

}  // namespace arcmix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arcmix {

HWY_EXPORT(run_eisner);

Tree best_projective_tree(const ArcMatrix& arcs, Arena& arena) {
  const Tree heads = arena.allocate<Position>(arcs.words() + 1);
  const Arena::Scope scope(arena);
  HWY_DYNAMIC_DISPATCH(run_eisner)(arcs, heads, arena);
  return heads;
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
