#include "stages/tokeniser/exceptions.h"

#include "base/strings.h"
#include "base/unicode.h"
#include "io/files/line_reader.h"
#include "stages/tokeniser/tokeniser.h"

namespace arcmix {
namespace {

constexpr std::string_view kExceptions = "exceptions";
constexpr size_t kMostExceptions = 1'000'000;

std::pair<std::string_view, std::string_view> token_and_lemma(std::string_view line) {
  const size_t tab = std::min(line.find('\t'), line.size());
  return {trim(line.substr(0, tab)), trim(line.substr(tab))};
}

/// Empty if there is none.
std::string fault_in_exception(std::string_view line) {
  if (!is_utf8(line)) return "invalid UTF-8 text; save the file as UTF-8";
  const auto [token, lemma] = token_and_lemma(line);
  if (token.empty()) return "there is no token before the tab";
  if (lemma.find('\t') != lemma.npos) return "a line has a token and, after a tab, at most a lemma";
  if (std::max(token.size(), lemma.size()) > WholeTokens::kMostTokenBytes) {
    return fmt::format("a token or a lemma has at most {} bytes", WholeTokens::kMostTokenBytes);
  }
  bool is_visible = false;
  for (std::string_view rest : {token, lemma}) {
    for (; !rest.empty(); rest.remove_prefix(decode(rest).bytes)) {
      const Visibility visibility = visibility_of(decode(rest).character);
      if (visibility == Visibility::kControl) return "it has a control character";
      is_visible = is_visible || visibility == Visibility::kVisible;
    }
    if (!is_visible) return "the token has no visible character";
  }
  return "";
}

/// A spreadsheet puts a cell in quotes if it holds one, or a comma.
std::string without_cell_quotes(std::string_view cell) {
  if (cell.size() < 3 || !cell.starts_with('"') || !cell.ends_with('"')) return std::string(cell);
  std::string text;
  for (size_t i = 1; i + 1 < cell.size(); i += cell.substr(i).starts_with("\"\"") ? 2 : 1)
    text += cell[i];
  return text;
}

/// In a script without spaces, a word may start anywhere.
bool is_inside_word(const Graphemes& text, int place, bool is_plain_word) {
  const auto joins = [](const Grapheme& letter) {
    const uint32_t code = letter.symbol;
    const bool is_unspaced = (code >= 0xE00 && code < 0x10A0) ||
                             (code >= 0x1780 && code < 0x1800) || (code >= 0x2E80 && code < 0xA000);
    return letter.is_alphanumeric() && !is_unspaced;
  };
  const auto links = [&](int mark) {
    return (text[mark].symbol == '\'' || text[mark].symbol == '-') && joins(text[mark - 1]) &&
           joins(text[mark + 1]);
  };
  // So "can" is not found in "can't", nor "COVID" in "COVID-19". After a token that is not a plain
  // word, as in "COVID-19's", the mark starts another.
  return text[place].bond == Bond::kJoined || (joins(text[place - 1]) && joins(text[place])) ||
         (is_plain_word && (links(place) || links(place - 1)));
}

}  // namespace

std::vector<std::string> WholeTokens::read(const std::string& path) {
  LineReader file(File::open(path));
  std::vector<std::string> lines;
  while (const std::optional<std::string_view> line = file.next()) {
    if (trim(*line).empty()) continue;
    std::string fault = fault_in_exception(*line);
    if (lines.size() == kMostExceptions)
      fault = fmt::format("the limit is {} tokens", kMostExceptions);
    if (!fault.empty()) fail("{}:{}: {}", file.name(), file.line_number(), fault);
    const auto [token, lemma] = token_and_lemma(*line);
    lines.push_back(without_cell_quotes(token) + '\t' + without_cell_quotes(lemma));
    if (fault = fault_in_exception(lines.back()); !fault.empty()) {
      fail("{}:{}: {}", file.name(), file.line_number(), fault);
    }
  }
  const auto has_other_separator = [](std::string_view line) {
    const size_t mark = line.find_first_of(",;");
    return line.ends_with('\t') && mark != line.npos && mark > 0 &&
           (line[mark - 1] < '0' || line[mark - 1] > '9');
  };
  if (lines.size() > 1 && std::ranges::all_of(lines, has_other_separator)) {
    fail("{}:1: every line has a comma or a semicolon; put a tab between a token and its lemma",
         file.name());
  }
  return lines;
}

void WholeTokens::add(std::span<const std::string> lines, ModelSpec& model,
                      std::string_view model_name) {
  if (!model.has(Tokeniser::kName)) {
    fail(
        "{}: this model has no tokeniser, which ⟦--exceptions⟧ needs; train one with `⟦arcmix "
        "train --raw-text⟧`",
        model_name);
  }
  Record& settings = model.stages.find(Tokeniser::kName)->second;
  std::vector<std::string> all;
  if (settings.find(kExceptions) != nullptr)
    all = settings.get<std::vector<std::string>>(kExceptions);
  all.insert(all.end(), lines.begin(), lines.end());
  settings.set(kExceptions, std::move(all));
}

WholeTokens::WholeTokens(const ModelSpec& model) : alphabet_(*model.alphabet) {
  const Record& settings = model.settings_of(Tokeniser::kName);
  if (settings.find(kExceptions) == nullptr) return;
  Arena arena(size_t{1} << 16);
  std::string folded_token;
  for (const std::string& line : settings.get<std::vector<std::string>>(kExceptions)) {
    Record::require(fault_in_exception(line).empty(), kExceptions);
    const Arena::Scope scope(arena);
    const auto [token, lemma] = token_and_lemma(line);
    const Graphemes text(token, alphabet_, arena);
    if (text.size() == 0) continue;
    alphabet_.fold(token, false, folded_token);
    std::vector<int32_t> buffer;
    lemmas_[to_utf8(to_characters(folded_token, buffer))] = lemma == "_" ? "" : lemma;
    hashes_.insert(text.hash({0, text.size()}));
    if (std::ranges::count(lengths_, text.size()) == 0) lengths_.push_back(text.size());
  }
  std::ranges::sort(lengths_, std::greater());
}

const std::string* WholeTokens::find(std::string_view typed) const {
  std::string folded_token;
  std::vector<int32_t> buffer;
  alphabet_.fold(typed, false, folded_token);
  const std::span<int32_t> letters = to_characters(folded_token, buffer);
  auto found = lemmas_.find(to_utf8(letters));
  if (found == lemmas_.end() && !letters.empty()) {  // As at the start of a sentence.
    letters[0] = alphabet_.characters().lower(letters[0]);
    found = lemmas_.find(to_utf8(letters));
  }
  return found == lemmas_.end() ? nullptr : &found->second;
}

void WholeTokens::find_in(Graphemes& text) const {
  for (int begin = 0; begin < text.size() && !lengths_.empty(); ++begin) {
    if (text[begin].is_space() || is_inside_word(text, begin, false)) continue;
    for (const int length : lengths_) {
      const Range token{begin, begin + length};
      if (token.end > text.size() || !hashes_.contains(text.hash(token))) continue;
      const bool is_plain_word =
          std::all_of(&text[begin], &text[token.end], std::mem_fn(&Grapheme::is_alphanumeric));
      if (is_inside_word(text, begin, is_plain_word) ||
          is_inside_word(text, token.end, is_plain_word) || find(text.text(token)) == nullptr) {
        continue;
      }
      text.keep_whole(token);
      begin = token.end - 1;
      break;
    }
  }
}

std::string_view WholeTokens::lemma_of(std::string_view typed) const {
  const std::string* lemma = lemmas_.empty() ? nullptr : find(typed);
  return lemma != nullptr ? std::string_view(*lemma) : std::string_view();
}

}  // namespace arcmix
