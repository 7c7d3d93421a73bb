#include "io/files/gzip_input.h"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace arcmix {

GzipInput::GzipInput() : stream_(std::make_unique<z_stream>()), input_(size_t{1} << 15) {
  constexpr int kGzipOnly = 16;
  if (inflateInit2(stream_.get(), MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  stream_->next_in = input_.data();
}

GzipInput::~GzipInput() { inflateEnd(stream_.get()); }

size_t GzipInput::read_some(const File& file, char* data, size_t bytes) {
  while (fault_.empty()) {
    if (place_ == Place::kInMember) {
      if (const size_t got = inflate_some(file, data, bytes)) return got;
    } else if (place_ == Place::kInPlainText) {
      if (!fetch(file, 1)) break;
      const auto got = static_cast<uInt>(std::min<size_t>(bytes, stream_->avail_in));
      std::memcpy(data, stream_->next_in, got);
      stream_->next_in += got;
      stream_->avail_in -= got;
      return got;
    } else if (!look_ahead(file)) {
      break;
    }
  }
  return 0;
}

bool GzipInput::fetch(const File& file, size_t bytes) {
  while (stream_->avail_in < bytes) {
    std::memmove(input_.data(), stream_->next_in, stream_->avail_in);
    stream_->next_in = input_.data();
    const size_t got = file.read_some(reinterpret_cast<char*>(&input_[stream_->avail_in]),
                                      input_.size() - stream_->avail_in);
    if (got == 0) return false;
    bytes_read_ += got;
    stream_->avail_in += static_cast<uInt>(got);
  }
  return true;
}

bool GzipInput::look_ahead(const File& file) {
  if (!fetch(file, 1)) return false;
  const bool member = fetch(file, 2) && stream_->next_in[0] == 0x1F && stream_->next_in[1] == 0x8B;
  if (member && place_ != Place::kInPadding) {
    inflateReset(stream_.get());
    place_ = Place::kInMember;
  } else if (place_ == Place::kStart) {
    place_ = Place::kInPlainText;
  } else if (stream_->next_in[0] == 0) {
    ++stream_->next_in;
    --stream_->avail_in;
    place_ = Place::kInPadding;
  } else {
    fault_ = "followed by other bytes, which would be lost; compress the whole text again";
  }
  return true;
}

size_t GzipInput::inflate_some(const File& file, char* data, size_t bytes) {
  stream_->next_out = reinterpret_cast<unsigned char*>(data);
  stream_->avail_out = static_cast<uInt>(bytes);
  const int code = inflate(stream_.get(), Z_NO_FLUSH);
  if (code == Z_STREAM_END) {
    place_ = Place::kAfterMember;
  } else if (code == Z_BUF_ERROR) {
    if (!fetch(file, 1)) fault_ = "cut short";
  } else if (code != Z_OK) {
    fault_ = "damaged";
    return 0;
  }
  return bytes - stream_->avail_out;
}

}  // namespace arcmix
