#include "io/files/text_output.h"

#include <unistd.h>
#include <zlib.h>

#include "base/error.h"
#include "io/files/line_reader.h"

namespace arcmix {

TextOutput::TextOutput(const std::string& path, const Audience& audience)
    : target_(path, audience), gzip_(nullptr, gzclose) {
  if (!is_named_as_gzip(path)) return;
  gzip_.reset(gzdopen(dup(target_.file().descriptor()), "wb"));
  if (!gzip_) fail_system(path, "write");
}

void TextOutput::write(std::string_view text) {
  constexpr size_t kStartBytes = 40;
  start_ += text.substr(0, kStartBytes - start_.size());
  if (!gzip_) return target_.file().write(text);
  if (gzfwrite(text.data(), 1, text.size(), gzip_.get()) != text.size()) {
    fail_system(target_.file().name(), "write");
  }
}

void TextOutput::write_if_large(std::string& text) {
  if (text.size() < kLargePiece) return;
  write(text);
  text.clear();
}

void TextOutput::finish() {
  if (gzip_ && gzclose(gzip_.release()) != Z_OK) fail_system(target_.file().name(), "write");
}

void TextOutput::commit(bool sync) {
  finish();
  target_.commit(sync);
}

void write_text(const std::string& path, std::string_view text) {
  TextOutput output(path);
  output.write(text);
  output.commit();
}

}  // namespace arcmix
