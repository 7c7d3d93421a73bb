#include "train/lessons.h"

#include "corpus/tree.h"
#include "decode/eisner.h"
#include "train/learner.h"
#include "train/walk.h"

namespace arcmix {
namespace {

/// The perceptrons are left as the textbooks have them.
Handicap handicap_for(const Course& course, Learner learner, uint32_t draw) {
  if (learner != Learner::kPassiveAggressive) return {};
  return {kOne, draw, course.hidden_features * (UINT32_MAX / 100), course.hidden_forms};
}

std::span<uint16_t> column_of(std::span<const WordIds> ids, uint16_t WordIds::*member,
                              Arena& arena) {
  BoundedList<uint16_t> column(arena, ids.size());
  for (const WordIds& word : ids) column.push_back(word.*member);
  return column.items();
}

/// The tokens' heads as a decoder has them.
Tree tree_of(std::span<const Token> tokens, Arena& arena) {
  BoundedList<Position> heads(arena, tokens.size() + 1);
  heads.push_back(0);
  for (const Token& token : tokens) heads.push_back(static_cast<Position>(token.head));
  return heads.items();
}

}  // namespace

Lessons::Lessons(const Job& job, const Pipeline& pipeline)
    : job_(job), pipeline_(pipeline), ids_(job.train->summary(), pipeline.description()) {}

Lesson Lessons::study(const Course& course, uint64_t position, uint32_t draw,
                      const WeightTable& weights, Arena& arena) const {
  if (course.fold == fold_of(position, job_.schedule().sentences)) return {};
  const std::optional<EncodedSentence> sentence = read(position, course.stage, arena);
  if (!sentence) return {};
  const std::span<const Token> tokens = sentence->tokens;
  if (course.stage == Stage::kPruner) {
    const Words words = pipeline_.words_of(tokens, arena);
    const Pruner::Gradient gradient =
        pipeline_.pruner().study({words, arena}, weights, tree_of(tokens, arena), arena);
    return {sum_by_key(gradient.terms, arena), tokens.size(), gradient.wrong_heads};
  }
  const Learner learner = job_.options.learner;
  const Findings findings = find_mistakes(course.stage, position, *sentence, weights,
                                          handicap_for(course, learner, draw), arena);
  return {learn_from(findings.mistakes, learner, weights, arena), tokens.size(),
          findings.wrong_words};
}

Findings Lessons::find_mistakes(Stage stage, uint64_t position, const EncodedSentence& sentence,
                                const WeightTable& weights, const Handicap& handicap,
                                Arena& arena) const {
  const std::span<const Token> tokens = sentence.tokens;
  if (stage == Stage::kTagger) {
    return pipeline_.tagger().study(tokens, column_of(sentence.ids, &WordIds::analysis, arena),
                                    weights, handicap, arena);
  }
  Words words = pipeline_.words_of(tokens, arena);
  words.hide_forms(handicap.hidden_forms, handicap.hidden_from);
  if (stage == Stage::kLabeller) {
    return pipeline_.labeller().study(
        words, tokens, column_of(sentence.ids, &WordIds::label, arena), weights, handicap, arena);
  }
  const std::span<const uint16_t> stored = candidates_.get(position, arena);
  const size_t positions = tokens.size() + 1;
  const Candidates candidates{stored.subspan(positions, positions + 1),
                              stored.subspan(2 * positions + 1)};
  const Mistake mistake = pipeline_.parser().study({words, arena}, candidates, weights,
                                                   stored.first(positions), handicap, arena);
  return {arena.filled(1, mistake), static_cast<size_t>(mistake.cost)};
}

void Lessons::hand_on(const Course& course, Arena& arena) {
  const uint64_t sentences = job_.schedule().sentences;
  const auto wanted = [&](uint64_t position) {
    return job_.owns_sentence(position) &&
           (!course.fold || course.fold == fold_of(position, sentences));
  };
  const auto apply = [&](uint64_t position) {
    const std::optional<EncodedSentence> sentence = read(position, course.stage, arena);
    if (!sentence) return;
    if (course.fold) {
      tags_.put(position, pipeline_.tagger().choose(sentence->tokens, pipeline_.tagger_weights(),
                                                    false, arena));
    } else {
      store_candidates(position, sentence->tokens, arena);
    }
  };
  walk_sentences(sentences, wanted, course_name(course) + " applied to", job_.progress, arena,
                 apply);
}

void Lessons::store_candidates(uint64_t position, std::span<const Token> tokens, Arena& arena) {
  // A projective parser learns the projective tree nearest to gold, as it can never reach gold.
  Tree gold = tree_of(tokens, arena);
  if (!pipeline_.description().crossing && count_crossing_arcs(tokens, arena) > 0) {
    gold = projectivise(gold, arena);
  }
  const Words words = pipeline_.words_of(tokens, arena);
  const Candidates candidates =
      pipeline_.pruner().prune({words, arena}, pipeline_.pruner_weights(), gold, arena);
  const auto stored =
      arena.allocate<uint16_t>(gold.size() + candidates.first_arc.size() + candidates.heads.size());
  auto next = stored.begin();
  for (const auto list : {ConstTree(gold), candidates.first_arc, candidates.heads}) {
    next = std::ranges::copy(list, next).out;
  }
  candidates_.put(position, stored);
}

std::optional<EncodedSentence> Lessons::read(uint64_t position, Stage stage, Arena& arena) const {
  const EncodedCorpus& corpus = *job_.train;
  const bool some_too_long = corpus.summary().longest > job_.options.max_length;
  if (some_too_long && corpus.entry(position).words > job_.options.max_length) return std::nullopt;
  const EncodedSentence sentence = corpus.read(position, arena);
  for (WordIds& word : sentence.ids) word = {ids_.analyses[word.analysis], ids_.labels[word.label]};
  if (stage == Stage::kTagger) return sentence;
  keep_one_root(sentence.tokens);
  if (pipeline_.description().has(Stage::kTagger)) {
    pipeline_.tagger().assign(tags_.get(position, arena), sentence.tokens, false);
  }
  return sentence;
}

}  // namespace arcmix
