#include "report/exhibit.h"

#include "base/error.h"
#include "base/unicode.h"
#include "report/html.h"
#include "report/tree_picture.h"

namespace arcmix {
namespace {

constexpr size_t kLongestDrawn = 1000;

std::string caption_of(const Exhibit& exhibit, uint64_t number) {
  const TextSentence& sentence = exhibit.sentence;
  std::string html = fmt::format(
      "<strong><bdi>{}</bdi></strong> &middot; <bdi>{}</bdi>",
      exhibit.id().empty() ? std::to_string(number) : escape_html(printable(exhibit.id())),
      escape_html(printable(sentence.place().substr(sentence.file.rfind('/') + 1))));
  if (exhibit.confidence != kNoProbability) {
    html += " &middot; confidence " + probability_text(exhibit.confidence);
  }
  if (const size_t errors = exhibit.errors()) html += " &middot; " + count_of(errors, "error");
  if (!exhibit.own_split.empty()) {
    html += fmt::format(R"( &middot; the system's split: <bdi class="wrong-head">{}</bdi>)",
                        escape_html(exhibit.own_split));
  }
  return html;
}

std::string picture_of(const Exhibit& exhibit, uint64_t number) {
  return fmt::format(
      "<div class=\"note\">{}</div><div class=\"sentence\">{}</div>\n", caption_of(exhibit, number),
      exhibit.system.size() > kLongestDrawn
          ? fmt::format("{} words: too long to draw.", exhibit.system.size())
          : draw_trees(exhibit.gold, exhibit.system, exhibit.convention, exhibit.probabilities));
}

}  // namespace

Exhibit::Exhibit(const TextSentence& named, std::span<const TextSentence* const> sources,
                 std::span<const Row> parsed, std::span<const Row> right, Convention scored_by,
                 std::string_view split)
    : sentence(named), system(parsed), gold(right), convention(scored_by), own_split(split) {
  uint64_t total = 0;
  uint64_t count = 0;
  for (size_t i = 0; i < system.size(); ++i) {
    if (source == nullptr) source = sources[i];
    probabilities.push_back(sources[i] == nullptr
                                ? WordProbabilities()
                                : read_word_probabilities(*sources[i], system[i]));
    if (probabilities.back().head == kNoProbability) continue;
    total += probabilities.back().head;
    ++count;
  }
  if (std::ranges::count(probabilities, WordProbabilities()) == std::ssize(probabilities))
    probabilities.clear();
  if (source != nullptr && own_split.empty()) confidence = read_sentence_probability(*source);
  if (confidence == kNoProbability && count > 0)
    confidence = static_cast<Probability>(total / count);
}

std::string_view Exhibit::id() const {
  const std::string_view own = find_comment(sentence, "sent_id");
  return own.empty() && source != nullptr ? find_comment(*source, "sent_id") : own;
}

size_t Exhibit::errors() const {
  size_t count = 0;
  for (size_t i = 0; i < gold.size(); ++i) {
    const Verdict verdict = judge(gold[i], system[i], convention);
    count += verdict.scored && !(verdict.head && verdict.label) ? 1 : 0;
  }
  return count;
}

void Gallery::add(const Exhibit& exhibit) {
  ++sentences_;
  has_confidence_ = has_confidence_ || exhibit.confidence != kNoProbability;
  int64_t rank = 0;
  if (order_ == SentenceOrder::kLeastSure) rank = exhibit.confidence;
  if (order_ == SentenceOrder::kMostErrors) rank = -static_cast<int64_t>(exhibit.errors());
  if (kept_.size() == room_) {
    if (kept_.empty() || rank >= kept_.front().rank) return;
    std::ranges::pop_heap(kept_);
    kept_.pop_back();
  }
  if (!file_.is_open()) file_ = File::scratch();
  const std::string picture = picture_of(exhibit, sentences_);
  file_.write(picture);
  kept_.push_back({rank, std::exchange(file_bytes_, file_bytes_ + picture.size()), picture.size()});
  std::ranges::push_heap(kept_);
}

void Gallery::require_order() const {
  if (sentences_ == 0) fail("--system has no sentences");
  if (order_ == SentenceOrder::kLeastSure && !has_confidence_) {
    fail("--order least-sure needs the output of `arcmix parse --confidence`");
  }
}

void Gallery::write_to(Output& output, std::string_view legend) const {
  if (kept_.empty()) return;
  constexpr std::array<std::string_view, kSentenceOrderNames.size()> kChosen{
      "", ", from the least sure", ", from the one with the most errors"};
  output.write(fmt::format(
      R"(<h2>Trees</h2><p class="note">The first {} of {}{}. A long one goes on in the next row, )"
      "where a label gives the number of a head that is out of sight.{}</p>\n",
      kept_.size(), count_of(sentences_, "sentence"), kChosen[index_of(order_)], legend));
  std::vector<Picture> in_order = kept_;
  std::ranges::sort(in_order);
  std::string text;
  for (const Picture& picture : in_order) {
    text.resize(picture.bytes);
    file_.read_at(picture.offset, text.data(), text.size());
    output.write(text);
  }
}

}  // namespace arcmix
