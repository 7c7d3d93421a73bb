#include "io/text/row_reader.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include "base/error.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "io/files/input_files.h"
#include "io/files/text_or_table.h"

namespace arcmix {
namespace {

using JsonRow = nlohmann::ordered_json;

/// By its exact name, or else in any letter case.
std::optional<size_t> find_field(const std::vector<std::string>& names, std::string_view wanted) {
  const auto lowered = [](std::string_view name) {
    std::vector<int32_t> buffer;
    const std::span<int32_t> letters = to_characters(name, buffer);
    std::ranges::transform(letters, letters.begin(), to_lower);
    return std::vector<int32_t>(letters.begin(), letters.end());
  };
  if (wanted.empty()) return std::nullopt;
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) found = std::ranges::find(names, lowered(wanted), lowered);
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

/// A JSON object, or else a discarded value. One that is nested deeply would exhaust the stack.
JsonRow parse_object(std::string_view line) {
  constexpr int kDeepest = 200;
  const auto keeps = [](int depth, JsonRow::parse_event_t, JsonRow&) { return depth < kDeepest; };
  return JsonRow::parse(line, keeps, false);
}

std::vector<std::string> keys_of(const JsonRow& object) {
  std::vector<std::string> keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

/// As in `id,review_text`, which no running text starts with.
bool looks_like_header(std::string_view line) {
  const auto is_in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_,;\"").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const size_t separator = line.find_first_of(",;");
  return separator != line.npos && separator > 0 && separator + 1 < line.size() &&
         std::isdigit(static_cast<unsigned char>(line[0])) == 0 && line.back() != ',' &&
         std::ranges::all_of(line, is_in_name);
}

}  // namespace

RowReader::RowReader(LineReader& input, RowFields fields, std::string id_prefix,
                     OnBadRow on_bad_row)
    : input_(input),
      fields_(std::move(fields)),
      id_prefix_(std::move(id_prefix)),
      on_bad_row_(std::move(on_bad_row)) {
  if (fields_.format == RowFormat::kJsonLines) return;
  csv_ = std::make_unique<CsvReader>(
      input, fields_.format == RowFormat::kTsv ? std::optional('\t') : std::nullopt);
  CsvReader::Record header;
  if (!csv_->next(header)) return;
  if (!header.fault.empty()) fail("{}:{}: {}", input.name(), header.line, header.fault);
  while (trim(header.cells.back()).empty()) header.cells.pop_back();
  for (const std::string& cell : header.cells) {
    if (!is_utf8(cell))
      fail("{}:{}: invalid UTF-8 text; save it as UTF-8", input.name(), header.line);
    if (!trim(cell).empty() && std::ranges::count(names_, trim(cell)) > 0) {
      fail("{}:{}: two fields are named {}", input.name(), header.line, quote(cell));
    }
    names_.push_back(trim(cell).empty() ? fmt::format("field {}", names_.size() + 1)
                                        : std::string(trim(cell)));
  }
  text_column_ = find_field(names_, fields_.text);
  id_column_ = find_field(names_, fields_.id);
  if (!text_column_) refuse_field(fields_.text);
  if (!fields_.id.empty() && !id_column_) refuse_field(fields_.id);
}

void RowReader::refuse_field(std::string_view name) const {
  if (!name.empty())
    fail("{}: there is no field {}, but {}", input_.name(), quote(name), name_some(names_));
  fail(
      "{}: this has a document in each row, with the fields {}; give ⟦--format {}⟧ and "
      "⟦--text-field⟧ NAME, and ⟦--id-field⟧ NAME if wanted",
      input_.name(), name_some(names_), kRowFormatNames[index_of(fields_.format)]);
}

bool RowReader::next(DocumentHead& head, std::string& text) {
  for (;;) {
    head = {};
    text.clear();
    std::optional<Found> found = csv_ ? next_record(head, text) : next_object(head, text);
    if (!found) return false;
    ++rows_;
    if (head.id.empty())
      head.id = fmt::format("{}{}{}", id_prefix_, fields_.id.empty() ? "" : "row-", rows_);
    if (found->fault.empty() && text.find('\0') != text.npos) found->fault = "the text has a NUL";
    if (found->fault.empty()) return true;
    const std::string fault = fmt::format("{}:{}: {}", input_.name(), found->line, found->fault);
    if (!on_bad_row_) throw Error(fault);
    on_bad_row_({fault});
  }
}

std::optional<RowReader::Found> RowReader::next_object(DocumentHead& head, std::string& text) {
  // Some rows may lack the text, but if so many do, its name is wrong.
  constexpr uint64_t kRowsToShowText = 1000;
  std::optional<std::string_view> line;
  while ((line = input_.next()) && trim(*line).empty()) {
  }
  if (!has_seen_text_ && !names_.empty() && (!line || rows_ >= kRowsToShowText))
    refuse_field(fields_.text);
  if (!line) return std::nullopt;
  Found found{input_.line_number()};
  const JsonRow object = parse_object(*line);
  if (!object.is_object()) {
    found.fault =
        is_utf8(*line)
            ? "this line is no JSON object; JSON allows no NaN, and no half of a surrogate pair"
            : "invalid UTF-8 text; save it as UTF-8";
    return found;
  }
  const std::vector<std::string> keys = keys_of(object);
  const bool is_first = names_.empty();
  if (is_first) names_ = keys;
  const std::optional<size_t> text_key = find_field(keys, fields_.text);
  const std::optional<size_t> id_key = find_field(keys, fields_.id);
  if (fields_.text.empty()) refuse_field("");
  if (is_first && !fields_.id.empty() && !id_key) refuse_field(fields_.id);
  has_seen_text_ = has_seen_text_ || text_key;
  if (const JsonRow* value = text_key ? &object.at(keys[*text_key]) : nullptr;
      value != nullptr && !value->is_null()) {
    if (value->is_structured())
      found.fault = fmt::format("the field {} is no text", quote(fields_.text));
    text = value->is_string() ? value->get<std::string>() : value->dump();
  }
  if (const JsonRow* id = id_key ? &object.at(keys[*id_key]) : nullptr;
      id != nullptr && !id->is_null()) {
    constexpr double kFirstInexact = 9007199254740992.0;
    if (id->is_number_float() && std::abs(id->get<double>()) >= kFirstInexact) {
      found.fault = "the id is a number with too many digits; put it in quotes";
    }
    head.id = id->is_string() ? id->get<std::string>() : id->dump();
  }
  head.fields = trim(*line);
  head.has_sentences_field = object.contains("sentences");
  return found;
}

std::optional<RowReader::Found> RowReader::next_record(DocumentHead& head, std::string& text) {
  CsvReader::Record record;
  if (!csv_->next(record)) return std::nullopt;
  std::vector<std::string>& cells = record.cells;
  if (!record.fault.empty()) return Found{record.line, record.fault};
  while (cells.size() > names_.size() && trim(cells.back()).empty()) cells.pop_back();
  if (cells.size() > names_.size()) {
    return Found{record.line, fmt::format("the row has {} cells, and the header {}; put quotes "
                                          "round a text that holds the separator",
                                          cells.size(), names_.size())};
  }
  if (!std::ranges::all_of(cells, is_utf8))
    return Found{record.line, "invalid UTF-8 text; save it as UTF-8"};
  cells.resize(names_.size());
  JsonRow object = JsonRow::object();
  for (size_t i = 0; i < cells.size(); ++i) object[names_[i]] = cells[i];
  if (text_column_) text = cells[*text_column_];
  if (id_column_) head.id = trim(cells[*id_column_]);
  head.fields = object.dump();
  head.has_sentences_field = object.contains("sentences");
  return Found{record.line};
}

void refuse_unnamed_rows(LineReader& input) {
  const bool is_table = content_of(input) == Content::kTable;
  const std::string extension = extension_of(input.name());
  const std::string_view start = without_byte_order_mark(input.unread());
  const std::string_view line = start.substr(0, start.find_first_of("\r\n"));
  std::optional<RowFormat> format;
  if (has_word(".jsonl .ndjson", extension) ||
      (line.starts_with("{\"") && parse_object(line).is_object())) {
    format = RowFormat::kJsonLines;
  } else if (!is_table && extension == ".tsv") {
    format = RowFormat::kTsv;
  } else if (!is_table &&
             (extension == ".csv" || (looks_like_header(line) && start.size() > line.size() + 2))) {
    format = RowFormat::kCsv;
  }
  if (!format) return;
  DocumentHead head;
  std::string text;
  RowReader(input, {*format}, "", {}).next(head, text);  // No field is named, so it throws.
}

}  // namespace arcmix
