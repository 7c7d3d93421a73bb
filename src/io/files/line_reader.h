#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/file.h"

struct z_stream_s;

namespace arcmix {

/// Inflates the gzip members of a file, or passes on its bytes if it does not start as gzip. Unlike
/// `gzread`, it notices when anything but zeros follows the last member.
class GzipInput {
 public:
  GzipInput();
  ~GzipInput();
  GzipInput(const GzipInput&) = delete;
  GzipInput& operator=(const GzipInput&) = delete;

  /// Returns as soon as any bytes have come; 0 at the end, or at a fault.
  size_t read_some(const File& file, char* data, size_t bytes);

  /// What is wrong with the data, if `read_some` stopped early.
  std::string_view fault() const { return fault_; }

  uint64_t bytes_read() const { return bytes_read_; }

 private:
  enum class Place : uint8_t { kStart, kInMember, kAfterMember, kInPadding, kInPlainText };

  /// False if the file ends before so many bytes are at hand.
  bool fetch(const File& file, size_t bytes);
  /// Decides what comes next, between members. False at the end of the file.
  bool look_ahead(const File& file);
  size_t inflate_some(const File& file, char* data, size_t bytes);

  std::unique_ptr<z_stream_s> stream_;
  std::vector<unsigned char> input_;
  Place place_ = Place::kStart;
  std::string_view fault_;
  uint64_t bytes_read_ = 0;
};

constexpr size_t kMaxLineBytes = size_t{8} << 20;

/// Names what a file is when its first bytes show that it is not UTF-8 text at all; else empty.
std::string_view foreign_content(std::string_view start);

/// Whether it ends in `.gz`, in either case.
bool is_named_as_gzip(std::string_view name);

/// Stands in for a file. A reader takes a copy of the text.
struct TextInMemory {
  std::string name;  // What messages call it.
  std::string_view text;
};

/// The lines of a file, without their ends (LF, CRLF or CR) or a byte order mark. A name that ends
/// in `.gz` is gzip. It never waits for more input than the next line needs.
class LineReader {
 public:
  explicit LineReader(File file);
  explicit LineReader(const TextInMemory& input);

  /// The view lasts until the next call.
  std::optional<std::string_view> next();

  /// Whether the next line (or, with `whole_block`, all up to a blank line) is at hand.
  bool has_ready(bool whole_block) const;

  uint64_t line_number() const { return line_number_; }
  /// Of the file as it is stored, and a little ahead of the lines.
  uint64_t bytes_read() const { return gzip_ ? gzip_->bytes_read() : bytes_read_; }
  const std::string& name() const { return file_.name(); }

  // For those who read bytes in place of lines.

  /// The view lasts until the next `fill`.
  std::string_view unread() const { return {buffer_.data() + start_, end_ - start_}; }
  void skip(size_t bytes);
  /// Waits for more bytes. False at the end.
  bool fill();
  bool may_block() const { return may_block_; }
  /// Whether `fill` would return at once, after waiting at most so long.
  bool has_input(int milliseconds) const;

 private:
  size_t find_line_end();
  std::string_view accept(std::string_view line);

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
