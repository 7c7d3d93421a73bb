#include "corpus/confidence.h"

#include <cmath>

#include "base/error.h"
#include "corpus/comments.h"

namespace arcmix {
namespace {

constexpr std::string_view kHeadField = "HeadProb=";
constexpr std::string_view kLabelField = "LabelProb=";

Chance parse_chance(std::string_view text) {
  double probability = -1;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, probability).ptr != end) return kNoChance;
  return to_chance(probability).value_or(kNoChance);
}

template <class Visit>
void for_each_misc_field(const TextSentence& sentence, const Row& token, Visit visit) {
  const size_t misc = confidence_column(*sentence.layout);
  split_columns(sentence.line(token.line), sentence.layout->tab_separated,
                [&](size_t column, std::string_view cell) {
                  if (column == misc) for_each_piece(cell_value(cell), '|', visit);
                });
}

}  // namespace

std::optional<Chance> to_chance(double probability) {
  if (!(probability >= 0 && probability <= 1)) return std::nullopt;
  return static_cast<Chance>(std::lround(probability * kCertain));
}

std::string chance_text(Chance chance) {
  const auto digit = [&](int place) { return static_cast<char>('0' + chance / place % 10); };
  return {digit(1000), '.', digit(100), digit(10), digit(1)};
}

size_t confidence_column(const Layout& layout) {
  const std::vector<std::string>& names = layout.plan.names;
  const auto misc = std::find(names.rbegin(), names.rend(), std::string_view("MISC"));
  if (layout.format == Format::kMalt || misc == names.rend()) return ColumnPlan::kNone;
  return names.rend() - misc - 1;
}

void require_place_for_confidence(const TextSentence& sentence) {
  if (confidence_column(*sentence.layout) != ColumnPlan::kNone) return;
  fail(
      "{}: --confidence writes to MISC and to a comment, and this ({}) has no place for that; "
      "first use `arcmix convert --to conllu`, or if it is CoNLL-U, --format conllu",
      sentence.place(), sentence.layout->plan.title);
}

WordChances read_chances(const TextSentence& sentence, const Row& token) {
  WordChances chances;
  for_each_misc_field(sentence, token, [&](std::string_view field) {
    if (field.starts_with(kHeadField)) chances.head = parse_chance(field.substr(kHeadField.size()));
    if (field.starts_with(kLabelField)) {
      chances.label = parse_chance(field.substr(kLabelField.size()));
    }
  });
  return chances;
}

Chance read_sentence_chance(const TextSentence& sentence) {
  return parse_chance(find_comment(sentence, kConfidenceComment));
}

bool has_chances(const TextSentence& sentence) {
  return (sentence.all_text().find("Prob=") != std::string_view::npos ||
          read_sentence_chance(sentence) != kNoChance) &&
         confidence_column(*sentence.layout) != ColumnPlan::kNone;
}

std::string misc_with(WordChances chances, const TextSentence& sentence, const Row& token) {
  std::string cell;
  const auto add = [&](std::string_view field) -> std::string& {
    return cell.append(cell.empty() ? "" : "|").append(field);
  };
  for_each_misc_field(sentence, token, [&](std::string_view field) {
    if (!field.starts_with(kHeadField) && !field.starts_with(kLabelField)) add(field);
  });
  if (chances.head != kNoChance) add(kHeadField) += chance_text(chances.head);
  if (chances.label != kNoChance) add(kLabelField) += chance_text(chances.label);
  return cell.empty() ? "_" : cell;
}

}  // namespace arcmix
