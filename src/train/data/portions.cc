#include "train/data/portions.h"

#include <filesystem>
#include "train/data/conventions.h"

namespace arcmix {

void Portion::for_each(const ReadOptions& options, Arena& arena, const Visit& visit) const {
  TextSentence sentence;
  std::vector<std::string> faults;
  std::span<const Item> items = items_;
  std::string_view lines = lines_;
  for (const Run& run : runs_) {
    sentence.file = run.file;
    sentence.layout = run.layout;
    std::optional<EncodedCorpus> corpus;  // Opened again, as a round may have thousands.
    if (!run.layout) corpus.emplace(File::open(run.file));
    for (const auto [number, bytes] : items.first(run.sentences)) {
      const Arena::Scope scope(arena);
      sentence.clear();
      faults.clear();
      if (corpus) {
        const std::span<const Row> words = corpus->read(number, arena).tokens;
        sentence.tokens.assign(words.begin(), words.end());
      } else {
        sentence.first_line = number;
        for (const size_t rest = lines.size() - bytes; lines.size() > rest;) {
          sentence.add_line(lines.substr(0, lines.find('\n')));
          lines.remove_prefix(sentence.line(sentence.line_count() - 1).size() + 1);
        }
        split_sentence(sentence, options, faults);
      }
      if (!sentence.tokens.empty() || !faults.empty()) visit(sentence, faults);
    }
    items = items.subspan(run.sentences);
  }
}

PortionReader::PortionReader(const TableSource& source, ReadOptions options)
    : files_(source.text ? std::vector<std::string>() : list_files(source.paths)),
      options_(std::move(options)) {
  if (source.text) table_.emplace(source, options_);
}

bool PortionReader::next(Portion& portion) {
  std::vector<Portion::Run>& runs = portion.runs_;
  runs.clear();
  portion.items_.clear();
  portion.lines_.clear();
  // Lines stand in for words, and so do bytes where lines are very long.
  constexpr size_t kMostBytesPerWord = 128;
  for (uint64_t words = 0; std::exchange(is_waiting_, false) || advance();) {
    const bool starts_file = runs.empty() || runs.back().file != sentence_.file;
    is_waiting_ = Conventions::is_enough(words, starts_file);
    if (is_waiting_) break;
    if (starts_file) {
      portion.place_ =
          corpus_ ? fmt::format("{}: sentence {}", sentence_.file, position_) : sentence_.place();
    }
    if (starts_file || runs.back().layout != sentence_.layout) {
      runs.push_back({sentence_.file, sentence_.layout});
    }
    ++runs.back().sentences;
    portion.items_.push_back(
        {corpus_ ? position_ - 1 : sentence_.first_line, sentence_.text.size()});
    portion.lines_ += sentence_.all_text();
    words += corpus_ ? corpus_->summary().words / corpus_->summary().sentences
                     : std::max(sentence_.line_count(), sentence_.text.size() / kMostBytesPerWord);
  }
  return !runs.empty();
}

bool PortionReader::advance() {
  for (;;) {
    if (table_ && table_->next_lines(sentence_)) return true;
    if (corpus_ && position_++ < corpus_->summary().sentences) return true;
    table_.reset();
    corpus_.reset();
    if (next_file_ == files_.size()) return false;
    const std::string& path = files_[next_file_++];
    if (std::filesystem::is_regular_file(path) && is_kind(File::open(path), FileKind::kCorpus)) {
      corpus_.emplace(File::open(path));
      position_ = 0;
      sentence_ = {};
      sentence_.file = path;
    } else {
      table_.emplace(TableSource{path}, options_);
    }
  }
}

}  // namespace arcmix
