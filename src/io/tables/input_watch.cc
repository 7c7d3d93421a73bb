#include "io/tables/input_watch.h"

#include <fmt/format.h>

#include "base/unicode.h"
#include "io/files/columns.h"
#include "io/files/text_or_table.h"

namespace arcmix {
namespace {

/// So many lines of the `tokens` format show whether its words were split.
constexpr uint64_t kLinesJudged = 50;

}  // namespace

void InputWatch::Sighting::add(const TextSentence& sentence, const Row& token) {
  if (count++ > 0) return;
  place = sentence.place(token.line);
  word = quote(token.form);
}

void InputWatch::observe(const TextSentence& sentence, const Warn& warn) {
  const std::vector<Row>& tokens = sentence.tokens;
  if (tokens.empty()) return;
  if (sentence.from_one_line) return observe_token_line(sentence, warn);
  const auto is_blank = [](const Row& token) { return token.form == "_"; };
  if (tokens.size() > 1 && std::ranges::all_of(tokens, is_blank)) {
    withheld_.add(sentence, tokens[0]);
  }
  if (!has_trees_) return;
  for (const Row& token : tokens) {
    if (token.head > 0 && is_root_label(token.label)) inner_roots_.add(sentence, token);
  }
}

void InputWatch::finish(const Warn& warn) {
  if (token_lines_ < kLinesJudged) judge_token_lines(warn);
  if (withheld_.count > 0) {
    warn(
        fmt::format("{}: every form is _, in {} from here on; if the text is licensed apart, "
                    "fill in the words first",
                    withheld_.place, count_of(withheld_.count, "sentence")));
  }
  if (inner_roots_.count > 0) {
    warn(fmt::format("{}: {} is labelled root, but its head is not 0 ({} in this file)",
                     inner_roots_.place, inner_roots_.word, count_of(inner_roots_.count, "word")));
  }
}

void InputWatch::observe_token_line(const TextSentence& sentence, const Warn& warn) {
  const std::vector<Row>& tokens = sentence.tokens;
  if (odd_spaces_.count == 0 && has_unusual_space(sentence.all_text())) {
    odd_spaces_.add(sentence, *std::ranges::find_if(tokens, has_unusual_space, &Row::form));
    warn(
        fmt::format("{}: {} holds a no-break or other special space, and is read as one word; "
                    "only plain spaces and tabs part words",
                    odd_spaces_.place, odd_spaces_.word));
  }
  if (++token_lines_ > kLinesJudged) return;
  const auto stuck = std::ranges::find_if(tokens, [&](const Row& token) {
    return has_stuck_punctuation(token.form, &token == &tokens.back());
  });
  if (stuck != tokens.end()) unsplit_lines_.add(sentence, *stuck);
  if (token_lines_ == kLinesJudged) judge_token_lines(warn);
}

void InputWatch::judge_token_lines(const Warn& warn) const {
  if (3 * unsplit_lines_.count <= token_lines_) return;
  warn(
      fmt::format("{}: the text looks untokenised, as in {}, so parses will be poor; ⟦--format "
                  "tokens⟧ needs spaces round punctuation",
                  unsplit_lines_.place, unsplit_lines_.word));
}

bool lacks_words(std::span<const Row> tokens) {
  const auto is_withheld = [](const Row& token) {
    // A text may have underscores of its own.
    return token.form == "_" &&
           !has_word("PUNCT SYM X NFP", token.upos.empty() ? token.xpos : token.upos);
  };
  return tokens.size() > 1 && 2 * std::ranges::count_if(tokens, is_withheld) > std::ssize(tokens);
}

std::vector<std::string> find_misplaced_nodes(const TextSentence& sentence) {
  std::vector<std::string> faults;
  const Layout& layout = *sentence.layout;
  size_t words = 0;    // Before the line.
  size_t covered = 0;  // The last word of any range so far.
  for (size_t index = 0; index < sentence.line_count(); ++index) {
    const std::string_view line = sentence.line(index);
    if (words < sentence.tokens.size() && sentence.tokens[words].line == index) {
      ++words;
      continue;
    }
    if (line.empty() || layout.is_comment(line)) continue;
    const std::string_view id = WordFields(line, layout)[WordField::kId];
    const size_t mark = id.find_first_of("-.");
    const size_t first = parse_index(id.substr(0, mark)).value_or(0);
    const size_t last = parse_index(id.substr(mark + 1)).value_or(0);
    const auto report = [&](std::string_view kind, std::string_view cause) {
      faults.push_back(fmt::format("{}: the {} {} {}", sentence.place(index), kind, id, cause));
    };
    if (id[mark] == '.') {
      if (first != words) report("empty node", fmt::format("stands after word {}", words));
    } else if (last < first) {
      report("range", "runs backwards");
    } else if (last > sentence.tokens.size()) {
      report("range", fmt::format("runs past the last word, {}", sentence.tokens.size()));
    } else if (first != words + 1) {
      report("range", fmt::format("stands before word {}", words + 1));
    } else if (first <= covered) {
      report("range", "overlaps the one before");
    } else {
      covered = last;
    }
  }
  return faults;
}

}  // namespace arcmix
