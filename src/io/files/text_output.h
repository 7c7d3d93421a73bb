#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/atomic_file.h"

struct gzFile_s;

namespace arcmix {

/// Where a command's text goes: standard output for `-`, or a file that appears only on `commit`.
/// A name that ends in `.gz` is written as gzip.
class TextOutput {
 public:
  static constexpr size_t kLargePiece = size_t{1} << 16;

  explicit TextOutput(const std::string& path, const Audience& audience = {});

  /// Not buffered: pass pieces of about `kLargePiece`.
  void write(std::string_view text);
  /// Writes and empties `text` once it has grown to such a piece.
  void write_if_large(std::string& text);
  /// Ends the text, so that `file` has all its bytes. `commit` does that too.
  void finish();
  /// As `AtomicFile::commit`.
  void commit(bool sync = true);

  const File& file() const { return target_.file(); }
  /// The first few words that were written.
  std::string_view start() const { return start_; }

 private:
  AtomicFile target_;
  std::string start_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> gzip_;
};

/// Writes all of a command's text at once.
void write_text(const std::string& path, std::string_view text);

}  // namespace arcmix
