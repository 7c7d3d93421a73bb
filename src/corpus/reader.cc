#include "corpus/reader.h"

#include <filesystem>

#include "base/byte_size.h"
#include "base/error.h"
#include "corpus/columns.h"

namespace arcmix {
namespace {

namespace fs = std::filesystem;

bool is_clutter(const std::string& name) {
  return name.starts_with('.') || name.ends_with('~') || name.ends_with(".partial") ||
         name == "Thumbs.db" || name == "desktop.ini" || name == "__MACOSX";
}

/// For a line that starts with `#`: a comment has a space before any tab.
bool looks_like_malt(std::string_view line) {
  return line == "#" || line.find('\t') < line.find(' ');
}

void list_folder(const fs::path& folder, std::vector<std::string>& files) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), {});
  if (error) fail("{}: cannot list the folder: {}", folder.string(), error.message());
  std::sort(entries.begin(), entries.end());
  for (const fs::path& entry : entries) {
    if (is_clutter(entry.filename().string())) continue;
    if (fs::is_directory(entry, error)) {
      list_folder(entry, files);
    } else {
      files.push_back(entry.string());
    }
  }
}

}  // namespace

std::vector<std::string> list_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (path != "-" && fs::is_directory(path, error)) {
      const size_t before = files.size();
      list_folder(path, files);
      if (files.size() == before) fail("{}: the folder has no files", path);
    } else {
      if (error) fail("{}: cannot open: {}", path, error.message());
      files.push_back(path);
    }
  }
  return files;
}

TextReader::TextReader(const std::vector<std::string>& paths, ReadOptions options)
    : files_(list_files(paths)), options_(std::move(options)) {}

bool TextReader::next(TextSentence& sentence) {
  while (lines_ || next_file_ < files_.size()) {
    if (!lines_) {
      lines_.emplace(options_.open(files_[next_file_++]));
      layout_.reset();
      quotes_ = {};
    }
    sentence.clear();
    sentence.file = lines_->name();
    sentence.from_one_line = options_.format == Format::kTokens;
    if (!(sentence.from_one_line ? read_token_line(sentence) : read_block(sentence))) {
      lines_.reset();
      continue;
    }
    if (!layout_) layout_ = recognise_layout(sentence, options_.format);
    faults_.clear();
    split_words(sentence, *layout_, options_.heads, faults_, arena_);
    if (faults_.empty()) return true;
    if (!options_.on_bad_sentence) throw Error(faults_.front());
    options_.on_bad_sentence(faults_);
  }
  return false;
}

bool TextReader::next_with_words(TextSentence& sentence) {
  while (next(sentence)) {
    if (!sentence.tokens.empty()) return true;
  }
  return false;
}

bool TextReader::has_ready() const {
  return lines_ && lines_->has_ready(options_.format != Format::kTokens);
}

bool TextReader::read_block(TextSentence& sentence) {
  // Comments that stand alone join the next sentence. In Malt-TAB, `#` is a word.
  const std::optional<Format> format = layout_ ? layout_->format : options_.format;
  const bool may_have_comments = !format || column_plan(*format).numbered;
  bool has_word = false;
  while (const std::optional<std::string_view> saved = lines_->next()) {
    const std::string_view line = quotes_.remove_from(*saved);
    const std::string_view content = trim(line);
    if (content.empty() && has_word) break;
    if (content.empty() && sentence.line_count() == 0) continue;
    if (sentence.line_count() == 0) sentence.first_line = lines_->line_number();
    sentence.add_line(content.empty() ? content : line);
    check_size(sentence);
    has_word = has_word || !(content.empty() || (may_have_comments && content.starts_with('#')));
    if (!format && sentence.line_count() == 1 && looks_like_malt(content)) has_word = true;
  }
  return sentence.line_count() > 0;
}

bool TextReader::read_token_line(TextSentence& sentence) {
  layout_ = Layout{Format::kConllU, true, column_plan(Format::kConllU).most_columns};
  while (sentence.line_count() == 0) {
    const std::optional<std::string_view> line = lines_->next();
    if (!line) return false;
    sentence.first_line = lines_->line_number();
    for_each_word(*line, [&](std::string_view word) {
      scratch_line_.assign(std::to_string(sentence.line_count() + 1)).append("\t").append(word);
      scratch_line_.append("\t_\t_\t_\t_\t_\t_\t_\t_");
      sentence.add_line(scratch_line_);
      check_size(sentence);
    });
  }
  return true;
}

void TextReader::check_size(const TextSentence& sentence) const {
  if (sentence.line_count() <= kMaxSentenceLines && sentence.text.size() <= kMaxSentenceBytes) {
    return;
  }
  fail("{}: the sentence is longer than the limit of {} words or {}; {}", sentence.place(),
       kMaxSentenceLines, format_bytes(kMaxSentenceBytes),
       sentence.from_one_line ? "put one sentence on each line"
                              : "are the blank lines between sentences missing?");
}

}  // namespace arcmix
