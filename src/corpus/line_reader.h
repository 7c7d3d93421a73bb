#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "corpus/gzip_input.h"

namespace arcmix {

/// The lines of a file, without their ends (LF, CRLF or CR) or a byte order mark. A name that ends
/// in `.gz` is gzip. It never waits for more input than the next line needs.
class LineReader {
 public:
  explicit LineReader(File file);

  /// The view lasts until the next call.
  std::optional<std::string_view> next();

  /// Whether the next line (or, with `whole_block`, all up to a blank line) is at hand.
  bool has_ready(bool whole_block) const;

  uint64_t line_number() const { return line_number_; }
  /// Of the file as it is stored, and a little ahead of the lines.
  uint64_t bytes_read() const { return gzip_ ? gzip_->bytes_read() : bytes_read_; }
  const std::string& name() const { return file_.name(); }

 private:
  bool fill();
  size_t find_line_end();
  std::string_view accept(std::string_view line);
  std::string_view unread() const { return {buffer_.data() + start_, end_ - start_}; }

  File file_;
  bool may_block_;
  std::unique_ptr<GzipInput> gzip_;
  std::vector<char> buffer_;
  size_t start_ = 0;
  size_t end_ = 0;
  bool has_returns_ = false;
  bool after_return_ = false;
  bool finished_ = false;
  uint64_t line_number_ = 0;
  uint64_t bytes_read_ = 0;
};

}  // namespace arcmix
