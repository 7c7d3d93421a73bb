// `parse --output-dir`: an output for each input file, with the files shared among the ranks.
#include <filesystem>

#include "base/hash.h"
#include "cli/job.h"
#include "cli/parse_request.h"
#include "cluster/launch.h"
#include "corpus/done_list.h"
#include "corpus/text_output.h"
#include "train/observer.h"

namespace arcmix {
namespace {

/// One rank's files. One that cannot be read, or whose output cannot be made, stops no other.
class MirroredFiles : public Documents {
 public:
  MirroredFiles(const std::vector<Member>& members, const DoneList& done, ReadOptions options,
                ParseProgress& progress)
      : members_(members),
        done_(done),
        options_(std::move(options)),
        progress_(progress),
        input_hashes_(members.size()) {}

  size_t size() const override { return members_.size(); }

  TextReader open(size_t document) override {
    ReadOptions options = options_;
    options.id_prefix = as_identifier(members_[document].name) + "-";
    File file = File::open(members_[document].input);
    input_hashes_[document] = hash_contents(file);
    return {LineReader(std::move(file)), std::move(options)};
  }

  void write(size_t document, std::string_view text, Amount amount) override {
    progress_.advance(amount);
    bytes_read_ += amount.bytes;
    if (text.empty()) return;
    if (start_output(document)) output_->write(text);
  }

  void finish(size_t document, const std::exception_ptr& fault) override {
    const Member& member = members_[document];
    if (fault) {
      report(fault);
    } else if (start_output(document)) {
      // Syncing takes longer than parsing a small file, and the list would notice a lost one.
      output_->commit(member.bytes >= kLeastSyncedBytes);
      done_.add(member, input_hashes_[document], hash_contents(output_->file()));
      ++finished_;
    }
    progress_.advance({0, member.bytes - std::min(member.bytes, std::exchange(bytes_read_, 0))});
    output_.reset();
    failed_ = false;
  }

  uint64_t finished() const { return finished_; }

 private:
  static constexpr uint64_t kLeastSyncedBytes = uint64_t{1} << 20;

  bool start_output(size_t document) {
    if (output_ || failed_) return !failed_;
    const std::string path = done_.output_of(members_[document]);
    try {
      std::error_code shown_on_opening;
      const std::string folder = path.substr(0, path.rfind('/'));
      if (folder != last_folder_) std::filesystem::create_directories(folder, shown_on_opening);
      last_folder_ = folder;
      output_.emplace(path);
    } catch (const Error&) {
      report(std::current_exception());
    }
    return !failed_;
  }

  void report(const std::exception_ptr& fault) {
    try {
      std::rethrow_exception(fault);
    } catch (const Error& error) {
      tell(error.what());
      failed_ = true;
    }
  }

  const std::vector<Member>& members_;
  const DoneList& done_;
  ReadOptions options_;
  ParseProgress& progress_;
  std::vector<uint64_t> input_hashes_;
  uint64_t finished_ = 0;
  std::string last_folder_;

  // Of the document that is being written.
  std::optional<TextOutput> output_;
  uint64_t bytes_read_ = 0;
  bool failed_ = false;
};

/// Of all that decides the bytes of an output, apart from its input.
uint64_t hash_settings(const ParseRequest& request, const File& model) {
  const std::optional<Format> format = request.given.format;
  const std::optional<RawText> raw = request.given.raw;
  // Unpacked, so that a new field of Task does not compile until it is here.
  const auto [parse, retag, only_split, keep_arcs, confidence, last_stage] = request.task;
  return hash64(fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", ARCMIX_VERSION, parse, retag,
                            only_split, keep_arcs, confidence, last_stage, request.skip_invalid,
                            format ? kFormatNames[index_of(*format)] : "", request.given.columns,
                            raw ? kRawTextNames[index_of(*raw)] : "", request.offsets),
                hash_contents(model));
}

void require_same_files(const std::vector<Member>& members, uint64_t hash, Communicator& ranks) {
  for (const Member& member : members) hash = hash_number(member.bytes, hash64(member.name, hash));
  const bool same = ranks.share_text(std::to_string(hash)) == std::to_string(hash);
  ranks.together([&] {
    if (same) return;
    fail("the ranks see different files, models or options; --output-dir needs one file system");
  });
}

/// The ranks check a part each, so that what is left can be shared evenly.
void drop_done(std::vector<Member>& members, const DoneList& done, Communicator& ranks) {
  std::vector<uint64_t> is_done(members.size());
  for (size_t i = ranks.rank(); i < members.size(); i += ranks.size()) {
    is_done[i] = done.has(members[i]) ? 1 : 0;
  }
  ranks.max(is_done);
  keep_members(members, [&](size_t i) { return is_done[i] == 0; });
}

struct ShareCounts {
  uint64_t& files() { return counts[0]; }
  uint64_t& words() { return counts[1]; }
  uint64_t& skipped() { return counts[2]; }

  std::array<uint64_t, 3> counts{};
};

ShareCounts parse_share(const ParseRequest& request, const Pipeline& pipeline,
                        const std::vector<Member>& members, const DoneList& done,
                        const Communicator& ranks) {
  uint64_t bytes = 0;
  for (const Member& member : members) bytes += member.bytes;
  std::optional<std::string> prefix;
  if (ranks.is_first())
    prefix = ranks.size() > 1 ? fmt::format("rank 0 of {}: ", ranks.size()) : "";
  ParseProgress progress(bytes, prefix);
  MirroredFiles files(members, done, request.read_options(pipeline, progress), progress);
  try {
    annotate_documents(pipeline, request.task, files, request.threads.value_or(ranks.cores()),
                       progress.warner());
  } catch (const Error& error) {
    tell(error.what());  // As on a full disk. The files that are left count as failed.
  }
  progress.finish();
  return {{files.finished(), progress.words(), progress.skipped()}};
}

ExitStatus parse_on(Communicator& ranks, const ParseRequest& request, const std::string& folder) {
  const Stopwatch stopwatch;
  Collection collection;
  std::unique_ptr<const Pipeline> pipeline;
  std::optional<DoneList> done;
  uint64_t settings = 0;
  ranks.together([&] {
    check_launch(ranks, folder);
    const File model = File::open(request.model);
    pipeline = request.load_pipeline(model);
    collection =
        gather_collection(request.paths, folder, {request.model}, request.sought(*pipeline));
    settings = hash_settings(request, model);
    done.emplace(folder, settings, ranks.rank());
  });
  std::vector<Member>& members = collection.members;
  require_same_files(members, settings, ranks);
  if (ranks.is_first()) {
    report_passed_over(collection.passed_over);
    for (const std::string& fault : collection.faults) tell(fault);
  }

  const size_t all = members.size();
  drop_done(members, *done, ranks);
  const size_t wanted = members.size();
  keep_share(members, ranks.rank(), ranks.size());
  ShareCounts total = parse_share(request, *pipeline, members, *done, ranks);
  ranks.sum(total.counts);
  const uint64_t failed = wanted - total.files() + collection.faults.size();
  if (ranks.is_first()) {
    report_skipped(total.skipped());
    tell(fmt::format("wrote {} to {} in {} ({} words); {} done already, {} failed",
                     count_of(total.files(), "file"), folder, format_duration(stopwatch.seconds()),
                     total.words(), all - wanted, failed));
  }
  return failed == 0 ? kSuccess : kFailure;
}

}  // namespace

ExitStatus parse_collection(const ParseRequest& request, const std::string& folder) {
  return run_as_job([&](Communicator& ranks) { return parse_on(ranks, request, folder); });
}

}  // namespace arcmix
