#include "train/load_corpus.h"

#include <filesystem>

#include "train/walk.h"

namespace arcmix {
namespace {

std::optional<File> find_encoded(const std::vector<std::string>& paths) {
  const std::vector<std::string> files = list_files(paths);
  for (const std::string& path : files) {
    if (!std::filesystem::is_regular_file(path)) continue;
    File file = File::open(path);
    if (!is_kind(file, FileKind::kCorpus)) continue;
    if (files.size() == 1) return file;
    fail("{}: an encoded corpus must be given alone; encode all the text in one go", path);
  }
  return std::nullopt;
}

void check_records(const EncodedCorpus& corpus, const std::function<bool(uint64_t)>& owns,
                   Progress& progress) {
  ThreadPool alone(1, kWalkArenaBytes);
  const uint64_t sentences = corpus.summary().sentences;
  if (sentences == 0) fail("{}: there are no sentences", corpus.name());
  walk_sentences(sentences, "checked", progress, alone, [&](uint64_t position, Worker& worker) {
    if (owns(position)) corpus.read(position, worker.arena);
  });
}

/// Each rank would get a part of what comes through it, or nothing.
void refuse_shared_pipes(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    std::error_code unknown;
    const bool is_stream = path == "/dev/stdin" || std::filesystem::is_other(path, unknown);
    if (path == "-" || !is_stream) continue;
    fail<UsageError>(
        "{}: several ranks cannot read one pipe; give - in its place, and send the data to "
        "mpirun's standard input",
        path);
  }
}

}  // namespace

void encode_text(const CorpusRequest& request, const File& file,
                 const std::function<bool(uint64_t)>& keep, const File& standard_input,
                 Progress& progress) {
  uint64_t skipped = 0;
  uint64_t sentences = 0;
  ReadOptions reading{request.format, request.heads};
  if (request.skip_invalid) {
    reading.on_bad_sentence = [&](const std::vector<std::string>& faults) {
      progress.warn(faults.front() + " (sentence skipped)");
      ++skipped;
    };
  }
  reading.open = [&](const std::string& path) {
    const bool shared = path == "-" && standard_input.is_open();
    return shared ? standard_input.duplicate(standard_input.name()) : File::open(path);
  };
  const auto on_progress = [&](const CorpusSummary& summary) {
    sentences = summary.sentences;
    if (sentences % kSentencesPerGlance == 0 && progress.is_overdue()) {
      progress.say(fmt::format("read {} sentences, {} words", sentences, summary.words));
    }
  };
  TextReader reader(request.paths, reading);
  encode_corpus(reader, file, {keep, on_progress});
  if (skipped > 0) progress.warn(fmt::format("skipped {} invalid sentences", skipped));
  if (sentences == 0) {
    fail("{}: there are no {}sentences", request.paths.front(), skipped > 0 ? "valid " : "");
  }
}

std::unique_ptr<EncodedCorpus> load_corpus(const CorpusRequest& request,
                                           const std::function<bool(uint64_t)>& owns,
                                           Communicator& ranks, Progress& progress) {
  const std::string& name = request.paths.front();
  progress.say(fmt::format("reading {}{}", name, request.paths.size() > 1 ? " and others" : ""));
  ranks.together([&] {
    if (ranks.size() > 1) refuse_shared_pipes(request.paths);
  });
  const bool piped = ranks.any(std::ranges::count(request.paths, "-") > 0);
  const File standard_input = piped ? ranks.share_file("-") : File();

  std::unique_ptr<EncodedCorpus> corpus;
  ranks.together([&] {
    if (std::optional<File> encoded = find_encoded(request.paths)) {
      corpus = std::make_unique<EncodedCorpus>(std::move(*encoded));
      check_records(*corpus, owns, progress);
    } else {
      File scratch = File::scratch();
      encode_text(request, scratch, owns, standard_input, progress);
      corpus = std::make_unique<EncodedCorpus>(std::move(scratch));
    }
    const CorpusSummary& summary = corpus->summary();
    if (request.heads == Heads::kTree && summary.sentences_with_trees < summary.sentences) {
      fail("{}: HEAD is missing in {} sentences; this corpus can train only a tagger", name,
           summary.sentences - summary.sentences_with_trees);
    }
  });
  return corpus;
}

}  // namespace arcmix
