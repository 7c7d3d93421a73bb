#pragma once

#include <atomic>
#include "arcmix/treebank.h"
#include "io/tables/format.h"
#include "io/text/document_writer.h"
#include "model/column_check.h"

namespace arcmix {

/// A model as a program holds it. Any number of threads may use one at once.
class LoadedModel {
 public:
  /// Gets each Doc, with the index of the text that each of its sentences is from.
  using TakeDoc = std::function<void(const Doc& doc, std::span<const size_t> texts)>;

  explicit LoadedModel(const File& file);
  ~LoadedModel();
  LoadedModel(const LoadedModel&) = delete;
  LoadedModel& operator=(const LoadedModel&) = delete;

  const Pipeline& pipeline() const { return *pipeline_; }
  /// `annotate` makes none itself, as it may get any part of an input.
  ScriptCheck script_check(std::string name) const { return {letters_, std::move(name)}; }

  /// Splits and annotates the texts. Each is a document.
  void annotate(Task task, std::span<const std::string_view> texts, RawText kind,
                const TakeDoc& take, const Pulse& pulse = {}) const;

  /// Changes the sentences' words, and returns the warnings.
  std::vector<std::string> annotate(Task task, std::span<Sentence> sentences,
                                    const Pulse& pulse = {}, ScriptCheck* script = nullptr) const;

 private:
  class Loan;

  std::string name_;
  std::unique_ptr<const Pipeline> pipeline_;
  ColumnCheck columns_;
  KnownLetters letters_;
  /// Those that no call is using. It has no lock, which a forked child could find taken.
  mutable std::array<std::atomic<Vocabulary*>, 256> idle_{};
};

/// A nameless file with these bytes.
File file_in_memory(std::string_view bytes, const std::string& name);

/// A nameless copy of a model's file that also holds the exceptions at `path`.
File with_exceptions(const File& model, const std::string& path);

}  // namespace arcmix
