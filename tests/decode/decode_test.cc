#include <gtest/gtest.h>

#include "decode/eisner.h"
#include "decode/given_arcs.h"
#include "decode/higher_order.h"
#include "decode/margins.h"
#include "decode/reattach.h"
#include "support/trees.h"

namespace arcmix {
namespace {

constexpr size_t kLongestEnumerated = 6;

HeadList list_of(ConstTree tree) { return {tree.begin(), tree.end()}; }

Score random_score(Random& random, Score range) {
  return static_cast<Score>(random.below(2 * range + 1)) - range;
}

ArcMatrix random_arcs(size_t words, Score range, Random& random, Arena& arena) {
  const ArcMatrix arcs(words, kImpossible, arena);
  for (size_t word = 1; word <= words; ++word) {
    for (size_t head = 0; head <= words; ++head) {
      if (head != word) arcs.at(head, word) = random_score(random, range);
    }
  }
  return arcs;
}

int64_t score_of(const HeadList& heads, const ArcMatrix& arcs) {
  int64_t score = 0;
  for (size_t word = 1; word < heads.size(); ++word) score += arcs.at(heads[word], word);
  return score;
}

bool is_allowed(const HeadList& heads, const Candidates& candidates) {
  for (size_t word = 1; word < heads.size(); ++word) {
    if (std::ranges::count(candidates.heads_of(word), heads[word]) == 0) return false;
  }
  return true;
}

int64_t score_of(const HeadList& heads, const HeadAutomata& automata) {
  int64_t score = automata.path_score(0, kRight, 0, heads);
  for (size_t word = 1; word < heads.size(); ++word) {
    const auto options = automata.candidates().heads_of(word);
    const size_t slot = std::ranges::find(options, heads[word]) - options.begin();
    score += automata.path_score(word, kLeft, slot, heads);
    score += automata.path_score(word, kRight, slot, heads);
  }
  return score;
}

int64_t crossing_score(const HeadList& heads, const Candidates& candidates,
                       std::span<const Score> if_crossed) {
  const auto ends = [&](size_t word) -> std::pair<size_t, size_t> {
    return std::minmax<size_t>({heads[word], word});
  };
  int64_t score = 0;
  for (size_t word = 1; word < heads.size() && !if_crossed.empty(); ++word) {
    bool crossed = false;
    for (size_t other = 1; other < heads.size(); ++other) {
      const auto [a, b] = std::min(ends(word), ends(other));
      const auto [c, d] = std::max(ends(word), ends(other));
      crossed = crossed || (a < c && c < b && b < d);
    }
    const auto options = candidates.heads_of(word);
    const size_t slot = std::ranges::find(options, heads[word]) - options.begin();
    score += crossed ? if_crossed[candidates.first_arc[word] + slot] : 0;
  }
  return score;
}

HeadAutomata random_automata(size_t words, uint32_t most_heads, bool triples, Score range,
                             Random& random, Arena& arena) {
  const ArcMatrix arcs = random_arcs(words, 100, random, arena);
  const std::array<ConstTree, 1> always{best_projective_tree(arcs, arena)};
  const HeadAutomata automata(
      select_candidates(arcs, {most_heads, 1000}, always, {arcs.words(), {most_heads, 0}, arena}),
      triples ? 1024 : 0, arena);
  for (Score& score :
       std::span(automata.step_scores(0), automata.step_count() * automata.stride())) {
    score = random_score(random, range);
  }
  for (Score& score : automata.triple_scores()) score = random_score(random, range);
  return automata;
}

TEST(Enumeration, FindsTheKnownNumbersOfProjectiveTrees) {
  EXPECT_EQ(all_projective_trees(3).size(), 7U);
  EXPECT_EQ(all_projective_trees(5).size(), 143U);
}

TEST(Eisner, FindsTheBestTreeAndEveryArcsBestTree) {
  Random random({1});
  Arena arena;
  for (size_t words = 1; words <= kLongestEnumerated; ++words) {
    const std::vector<HeadList> trees = all_projective_trees(words);
    for (int trial = 0; trial < 30; ++trial) {
      const Arena::Scope scope(arena);
      const ArcMatrix arcs =
          random_arcs(words, trial % 2 ? 2 : part_score_limit(words), random, arena);
      const ArcMatrix expected(words, kImpossible, arena);
      for (const HeadList& tree : trees) {
        const auto score = static_cast<Score>(score_of(tree, arcs));
        for (size_t word = 1; word <= words; ++word) {
          expected.at(tree[word], word) = std::max(expected.at(tree[word], word), score);
        }
      }
      const auto [tree, best_with] = max_marginals(arcs, arena);
      ASSERT_EQ(std::ranges::count(trees, list_of(tree)), 1);
      EXPECT_EQ(score_of(list_of(tree), arcs), std::ranges::max(expected.heads_of(1)));
      for (size_t word = 1; word <= words; ++word) {
        EXPECT_TRUE(std::ranges::equal(best_with.heads_of(word), expected.heads_of(word)));
      }
    }
  }
}

TEST(Eisner, ProjectivisesByLiftingTheCrossingArc) {
  Arena arena;
  EXPECT_EQ(list_of(projectivise(HeadList{0, 2, 0, 1, 3}, arena)), (HeadList{0, 2, 0, 2, 3}));
}

TEST(HigherOrder, FindsTheBestTreeWithAndWithoutPruningAndTriples) {
  Random random({2});
  Arena arena;
  for (size_t words = 1; words <= kLongestEnumerated; ++words) {
    const std::vector<HeadList> trees = all_projective_trees(words);
    for (uint32_t trial = 0; trial < 60; ++trial) {
      const Arena::Scope scope(arena);
      const HeadAutomata automata =
          random_automata(words, 1 + trial % 6, trial / 6 % 2 == 1,
                          trial % 5 == 0 ? 1 : part_score_limit(words), random, arena);
      int64_t best = INT64_MIN;
      for (const HeadList& tree : trees) {
        if (is_allowed(tree, automata.candidates()))
          best = std::max(best, score_of(tree, automata));
      }
      const HeadList found = list_of(best_projective_tree(automata, arena));
      ASSERT_EQ(std::ranges::count(trees, found), 1);
      ASSERT_TRUE(is_allowed(found, automata.candidates()));
      EXPECT_EQ(score_of(found, automata), best);
    }
  }
}

TEST(Decoders, AgreeOnEveryInstructionSetForLongSentences) {
  Random random({3});
  Arena arena;
  for (const size_t words : {9, 16, 17, 41}) {
    const ArcMatrix arcs = random_arcs(words, part_score_limit(words), random, arena);
    const HeadAutomata automata = random_automata(words, 10, words < 20, 1000, random, arena);
    const MaxMarginals expected = max_marginals(arcs, arena);
    const HeadList expected_higher = list_of(best_projective_tree(automata, arena));
    EXPECT_TRUE(is_tree_with_one_root(expected_higher));
    for_each_instruction_set([&] {
      const MaxMarginals found = max_marginals(arcs, arena);
      EXPECT_EQ(list_of(found.best_tree), list_of(expected.best_tree));
      for (size_t word = 1; word <= words; ++word) {
        EXPECT_TRUE(
            std::ranges::equal(found.best_with.heads_of(word), expected.best_with.heads_of(word)));
      }
      EXPECT_EQ(list_of(best_projective_tree(automata, arena)), expected_higher);
    });
  }
}

TEST(Reattach, EndsOnATreeThatNoSingleMoveImproves) {
  Random random({4});
  Arena arena;
  size_t with_crossing = 0;
  for (uint32_t trial = 0; trial < 200; ++trial) {
    const Arena::Scope scope(arena);
    const HeadAutomata automata =
        random_automata(2 + random.below(12), 1 + trial % 5, trial % 2 == 1, 1000, random, arena);
    const Tree tree = best_projective_tree(automata, arena);
    const int64_t projective_score = score_of(list_of(tree), automata);
    std::vector<Score> if_crossed(trial % 3 == 0 ? 0 : automata.candidates().heads.size());
    for (Score& score : if_crossed) score = random_score(random, 1000);
    const auto total = [&](const HeadList& heads) {
      return score_of(heads, automata) + crossing_score(heads, automata.candidates(), if_crossed);
    };
    reattach(automata, if_crossed, tree, arena);
    const HeadList found = list_of(tree);
    ASSERT_TRUE(is_tree_with_one_root(found));
    EXPECT_GE(total(found), projective_score);
    with_crossing += crossing_arcs(found) > 0 ? 1 : 0;
    for (size_t word = 1; word < found.size(); ++word) {
      for (const Position head : automata.candidates().heads_of(word)) {
        HeadList moved = found;
        moved[word] = head;
        if (!is_tree_with_one_root(moved)) continue;
        EXPECT_LE(total(moved), total(found));
      }
    }
  }
  EXPECT_GT(with_crossing, 50U);
}

/// For each word, how far the best of `trees` with another head for it is behind `best`.
template <class Scores>
std::vector<Score> enumerated_margins(const std::vector<HeadList>& trees, const HeadList& best,
                                      const Scores& scores, Score most) {
  std::vector<Score> margins(best.size(), most);
  const int64_t best_score = score_of(best, scores);
  for (const HeadList& tree : trees) {
    const auto behind = static_cast<Score>(best_score - score_of(tree, scores));
    for (size_t word = 1; word < best.size(); ++word) {
      if (tree[word] != best[word]) margins[word] = std::min(margins[word], behind);
    }
  }
  return margins;
}

TEST(Margins, OfArcsAloneAreToTheBestTreeWithAnotherHead) {
  Random random({5});
  Arena arena;
  for (size_t words = 1; words <= 5; ++words) {
    const std::vector<HeadList> trees = all_projective_trees(words);
    for (const Score most : {30, 100, 10'000}) {
      const ArcMatrix arcs = random_arcs(words, 100, random, arena);
      const auto [tree, best_with] = max_marginals(arcs, arena);
      const std::vector<Score> expected = enumerated_margins(trees, list_of(tree), arcs, most);
      for (size_t word = 1; word <= words; ++word) {
        EXPECT_EQ(margin_of(best_with, tree[word], word, most), expected[word]);
      }
    }
  }
}

TEST(Margins, OfHigherOrdersAreToTheBestTreeWithAnotherHead) {
  Random random({6});
  Arena arena;
  for (size_t words = 1; words <= kLongestEnumerated; ++words) {
    const std::vector<HeadList> all = all_projective_trees(words);
    for (uint32_t trial = 0; trial < 60; ++trial) {
      const Arena::Scope scope(arena);
      const Score range = trial % 5 == 0 ? 1 : part_score_limit(words);
      const HeadAutomata automata =
          random_automata(words, 1 + trial % 6, trial / 6 % 2 == 1, range, random, arena);
      std::vector<HeadList> trees = all;
      std::erase_if(trees, [&](auto& tree) { return !is_allowed(tree, automata.candidates()); });
      const Score most = trial < 30 ? range : 8 * range;
      std::vector<Score> margins(words + 1, most);
      const HeadList found = list_of(best_projective_tree(automata, arena, {margins, most}));
      EXPECT_EQ(found, list_of(best_projective_tree(automata, arena)));
      EXPECT_EQ(margins, enumerated_margins(trees, found, automata, most));
    }
  }
}

TEST(Margins, AfterReattachingAreNoMoreThanASingleMoveLoses) {
  constexpr Score kMost = 5000;
  Random random({7});
  Arena arena;
  size_t met = 0;
  for (uint32_t trial = 0; trial < 100; ++trial) {
    const Arena::Scope scope(arena);
    const size_t words = 2 + random.below(10);
    const HeadAutomata automata = random_automata(words, 4, trial % 2 == 1, 1000, random, arena);
    std::vector<Score> margins(words + 1);
    const Tree tree = best_projective_tree(automata, arena, {margins, kMost});
    HeadList plain = list_of(tree);
    reattach(automata, {}, plain, arena);
    reattach(automata, {}, tree, arena, {margins, kMost});
    ASSERT_EQ(list_of(tree), plain);
    std::vector<HeadList> neighbours;
    automata.candidates().for_each_arc([&](size_t head, size_t word, size_t /*arc*/) {
      HeadList moved = plain;
      moved[word] = head;
      if (is_tree_with_one_root(moved)) neighbours.push_back(moved);
    });
    const std::vector<Score> by_move = enumerated_margins(neighbours, plain, automata, kMost);
    for (size_t word = 1; word <= words; ++word) {
      EXPECT_LE(margins[word], by_move[word]);
      met += margins[word] == by_move[word] && by_move[word] < kMost ? 1 : 0;
    }
  }
  EXPECT_GT(met, 100U);
}

/// Some arcs of a tree in which they may cross. Of the other words, some are known not to be its
/// root.
HeadList random_given_arcs(size_t words, Random& random) {
  HeadList given = random_tree(words, random);
  for (size_t word = 1; word <= words; ++word) {
    if (random.below(2) == 0) continue;
    given[word] = given[word] != 0 && random.below(3) == 0 ? kAnyWord : kAnyHead;
  }
  return given;
}

bool agrees(const HeadList& tree, ConstTree given) {
  for (size_t word = 1; word < tree.size(); ++word) {
    const bool is_free = given[word] == kAnyHead || (given[word] == kAnyWord && tree[word] != 0);
    if (!is_free && tree[word] != given[word]) return false;
  }
  return true;
}

TEST(GivenArcs, GetTheBestProjectiveTreeAroundThemOrElseAreImposed) {
  Random random({8});
  Arena arena;
  size_t crossing = 0;
  for (size_t words = 1; words <= kLongestEnumerated; ++words) {
    const std::vector<HeadList> trees = all_projective_trees(words);
    for (int trial = 0; trial < 150; ++trial) {
      const Arena::Scope scope(arena);
      const HeadList wanted = random_given_arcs(words, random);
      const GivenArcs given(wanted, arena);
      const ArcMatrix arcs = random_arcs(words, 100, random, arena);
      int64_t best = INT64_MIN;
      bool all_fit = false;
      for (const HeadList& tree : trees) {
        all_fit = all_fit || agrees(tree, wanted);
        if (agrees(tree, given.projective)) best = std::max(best, score_of(tree, arcs));
      }
      ASSERT_EQ(given.must_cross, !all_fit);
      crossing += given.must_cross ? 1 : 0;
      for (const HeadList& tree : trees) {
        ASSERT_TRUE(!all_fit || agrees(tree, wanted) == agrees(tree, given.projective));
      }

      restrict_to(given.projective, arcs);
      const Tree found = best_projective_tree(arcs, arena);
      EXPECT_EQ(score_of(list_of(found), arcs), best);
      const HeadList before = list_of(found);
      impose(given.heads, arcs, found, arena);
      EXPECT_TRUE(is_tree_with_one_root(list_of(found)));
      EXPECT_TRUE(agrees(list_of(found), wanted));
      EXPECT_EQ(list_of(found) == before, all_fit);
    }
  }
  EXPECT_GT(crossing, 50U);
}

TEST(GivenArcs, GetTheBestTreeAroundThemUnderHigherOrders) {
  Random random({9});
  Arena arena;
  constexpr size_t kWords = 5;
  const std::vector<HeadList> trees = all_projective_trees(kWords);
  for (int trial = 0; trial < 100; ++trial) {
    const Arena::Scope scope(arena);
    const HeadList wanted = random_given_arcs(kWords, random);
    const GivenArcs given(wanted, arena);
    const ArcMatrix arcs = random_arcs(kWords, 100, random, arena);
    restrict_to(given.projective, arcs);
    const Beam all_heads{kWords, 10'000};
    const HeadAutomata automata(select_candidates(max_marginals(arcs, arena).best_with, all_heads,
                                                  {}, {kWords, all_heads, arena}),
                                0, arena);
    for (Score& score :
         std::span(automata.step_scores(0), automata.step_count() * automata.stride())) {
      score = random_score(random, 1000);
    }
    int64_t best = INT64_MIN;
    for (const HeadList& tree : trees) {
      if (!agrees(tree, given.projective)) continue;
      ASSERT_TRUE(is_allowed(tree, automata.candidates()));
      best = std::max(best, score_of(tree, automata));
    }
    const HeadList found = list_of(best_projective_tree(automata, arena));
    EXPECT_TRUE(agrees(found, given.projective));
    EXPECT_EQ(score_of(found, automata), best);
  }
}

TEST(Candidates, KeepTheBeamAndTheGivenTrees) {
  Arena arena;
  const ArcMatrix arcs(4, 0, arena);
  std::ranges::copy(std::array{8, kImpossible, 10, 3, 9}, arcs.heads_of(1).begin());
  const HeadList gold{0, 3, 0, 2, 3};
  const std::array<ConstTree, 1> always{gold};
  const auto kept = [&](Beam beam, size_t trees) {
    return list_of(
        select_candidates(arcs, beam, std::span(always).first(trees), {arcs.words(), beam, arena})
            .heads_of(1));
  };
  EXPECT_EQ(kept({5, 2}, 0), (HeadList{0, 2, 4}));
  EXPECT_EQ(kept({2, 9}, 0), (HeadList{2, 4}));
  EXPECT_EQ(kept({5, 0}, 1), (HeadList{2, 3}));
}

TEST(Shortlist, KeepsCloseArcsThePrunersBestAndTheGivenTree) {
  Arena arena;
  const std::array<uint16_t, 6> first_arc{0, 0, 4, 5, 6, 7};
  const HeadList heads{0, 2, 3, 4, 1, 1, 1};
  const std::array<uint16_t, 7> slacks{0, 1, 9, 1, 0, 0, 0};
  const std::array<Score, 7> scores{0, 50, 48, 10, 0, 0, 0};
  const auto kept = [&](Score margin, Score slack_weight, const HeadList& always) {
    const Shortlist list({first_arc, heads, slacks}, scores, margin, slack_weight, always, arena);
    EXPECT_EQ(list.scores.size(), list.candidates.heads.size());
    EXPECT_EQ(list.scores[1], 50);
    return list_of(list.candidates.heads_of(1));
  };
  EXPECT_EQ(kept(5, 0, {}), (HeadList{0, 2, 3}));
  EXPECT_EQ(kept(5, 1, {}), (HeadList{0, 2}));
  EXPECT_EQ(kept(5, 1, {0, 4, 1, 1, 1}), (HeadList{0, 2, 4}));
  EXPECT_EQ(kept(40, 0, {}), (HeadList{0, 2, 3, 4}));
}

}  // namespace
}  // namespace arcmix
