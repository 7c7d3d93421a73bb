#pragma once

#include <memory>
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

}  // namespace arcmix
