#include <map>
#include "api/tools.h"
#include "base/unicode.h"
#include "doc/tree.h"
#include "eval/tally.h"
#include "io/files/output.h"
#include "io/tables/reader.h"

namespace arcmix {
namespace {

/// Figures about the sound sentences of a treebank.
class TreebankFigures {
 public:
  void add(const TextSentence& sentence) {
    const std::vector<Row>& tokens = sentence.tokens;
    ++sentences_;
    words_ += tokens.size();
    ++lengths_[tokens.size()];
    count_gaps(tokens);
    if (!has_any_arc(tokens)) return;
    const size_t crossing = count_crossing_arcs(heads_of(tokens, arena_), arena_);
    arcs_ += count_heads(tokens);
    crossing_arcs_ += crossing;
    crossing_sentences_ += crossing > 0 ? 1 : 0;
    several_roots_ +=
        std::ranges::count_if(
            tokens, [](const Row& token) { return token.head == 0 || is_given_as_root(token); }) > 1
            ? 1
            : 0;
    for (const Row& token : tokens) {
      if (!token.label.empty()) ++labels_[std::string(token.label)];
    }
  }

  void count_gaps(std::span<const Row> tokens) {
    if (!has_any_arc(tokens)) {
      ++without_arcs_;
      return;
    }
    const size_t heads = tokens.size() - count_heads(tokens);
    const size_t labels = std::ranges::count(tokens, std::string_view(), &Row::label);
    // A whole tree with no labels at all is from an unlabelled treebank.
    if (heads == 0 && (labels == 0 || labels == tokens.size())) return;
    ++partial_trees_;
    missing_heads_ += heads;
    missing_labels_ += labels;
  }

  uint64_t sentences() const { return sentences_; }

  std::string text() const {
    std::string text = fmt::format("sentences      {}\nwords          {}\n", sentences_, words_);
    if (partial_trees_ > 0) {
      text += fmt::format("partial trees  {}, lacking {} and {}\n",
                          count_of(partial_trees_, "sentence"), count_of(missing_heads_, "head"),
                          count_of(missing_labels_, "label"));
    }
    if (without_arcs_ > 0)
      text += fmt::format("without arcs   {}\n", count_of(without_arcs_, "sentence"));
    if (sentences_ == 0) return text;
    return text + fmt::format(
                      "labels         {}{}\n"
                      "lengths        shortest {}, median {}, mean {:.1f}, 99th percentile {}, "
                      "longest {}\n"
                      "crossing arcs  {} ({:.2f}% of arcs), in {:.1f}% of sentences\n"
                      "several roots  {} sentences\n",
                      labels_.size(), commonest_labels(), length_at(0), length_at(50),
                      percent_of(words_, sentences_) / 100, length_at(99), length_at(100),
                      crossing_arcs_, percent_of(crossing_arcs_, arcs_),
                      percent_of(crossing_sentences_, sentences_), several_roots_);
  }

 private:
  size_t length_at(uint64_t percentile) const {
    uint64_t seen = 0;
    for (const auto& [length, count] : lengths_) {
      seen += count;
      if (100 * seen >= percentile * sentences_) return length;
    }
    return 0;
  }

  std::string commonest_labels() const {
    constexpr size_t kShown = 8;
    std::vector<std::pair<std::string, uint64_t>> labels(labels_.begin(), labels_.end());
    std::ranges::stable_sort(labels, std::greater(),
                             [](const auto& label) { return label.second; });
    std::string text;
    for (size_t i = 0; i < std::min(labels.size(), kShown); ++i) {
      text += fmt::format("{}{} {}", i == 0 ? ": " : ", ", printable(labels[i].first),
                          labels[i].second);
    }
    return labels.size() > kShown ? text + ", ..." : text;
  }

  uint64_t sentences_ = 0;
  uint64_t words_ = 0;
  uint64_t arcs_ = 0;
  uint64_t partial_trees_ = 0;
  uint64_t missing_heads_ = 0;
  uint64_t missing_labels_ = 0;
  uint64_t without_arcs_ = 0;
  uint64_t crossing_arcs_ = 0;
  uint64_t crossing_sentences_ = 0;
  uint64_t several_roots_ = 0;
  std::map<size_t, uint64_t> lengths_;
  std::map<std::string, uint64_t> labels_;
  Arena arena_;
};

/// Reads a bad sentence again, as --partial would.
bool only_lacks_heads(TextSentence& sentence) {
  std::vector<std::string> faults;
  split_words(sentence, Heads::kPartial, faults);
  return faults.empty();
}

}  // namespace

bool check_files(const FileJob& job, Heads heads) {
  Output output(job.output, OutputKind::kText);
  uint64_t fault_count = 0;
  const auto report = [&](const std::vector<std::string>& faults) {
    for (const std::string& fault : faults) output.write(printable(without_marks(fault)) + '\n');
    fault_count += faults.size();
  };
  const ReadOptions options{job.format, heads, report, File::open, print_warning, true};
  TreebankFigures figures;
  for (const std::string& file : list_inputs(job.paths)) {
    // A fault that ends one file must not hide those of the others.
    try {
      TextReader reader({file}, options);
      for (TextSentence sentence; reader.next(sentence);) {
        if (sentence.is_invalid && only_lacks_heads(sentence)) figures.count_gaps(sentence.tokens);
        if (sentence.is_invalid || sentence.tokens.empty()) continue;
        const std::vector<std::string> faults = find_misplaced_nodes(sentence);
        report(faults);
        if (faults.empty()) figures.add(sentence);
      }
    } catch (const Error& error) {
      report({error.what()});
    }
  }
  if (figures.sentences() == 0 && fault_count == 0) {
    report({job.paths.front() + ": there are no sentences"});
  }
  output.write(fmt::format("{}faults         {}\n{}", fault_count > 0 ? "\n" : "", fault_count,
                           figures.text()));
  return fault_count == 0;
}

}  // namespace arcmix
