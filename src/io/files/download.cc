#include "io/files/download.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <array>
#include <filesystem>
#include <memory>
#include "base/error.h"
#include "base/file.h"

namespace arcmix {
namespace {

/// Linked as usual, libcurl would add thirty libraries to the start-up time and the memory of every
/// command, and a wheel's own copy would not know where the system keeps its certificates.
template <class Function>
Function* from_curl(const char* name) {
  static void* const library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  void* const found = library != nullptr ? dlsym(library, name) : nullptr;
  if (found == nullptr)
    fail("downloading needs libcurl.so.4; install it, or use ⟦--from⟧ with a folder");
  return reinterpret_cast<Function*>(found);
}

/// Keeps exceptions from passing through libcurl.
struct Receiver {
  bool give(std::string_view bytes) {
    try {
      take(bytes);
    } catch (...) {
      thrown = std::current_exception();
    }
    return !thrown;
  }

  const std::function<void(std::string_view)>& take;
  std::exception_ptr thrown{};
};

size_t on_bytes(char* bytes, size_t /*one*/, size_t count, void* receiver) {
  return static_cast<Receiver*>(receiver)->give({bytes, count}) ? count : 0;
}

int on_waiting(void* receiver, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
               curl_off_t /*sent*/) {
  return static_cast<Receiver*>(receiver)->give({}) ? 0 : 1;
}

bool download_url(const std::string& url, Receiver receiver) {
  constexpr curl_off_t kPatienceSeconds = 60;
  constexpr int kNotFound = 404;
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(from_curl<CURL*()>("curl_easy_init")(),
                                                    from_curl<void(CURL*)>("curl_easy_cleanup"));
  const auto set = [&](CURLoption option, auto value) {
    from_curl<CURLcode(CURL*, CURLoption, ...)>("curl_easy_setopt")(curl.get(), option, value);
  };
  std::array<char, CURL_ERROR_SIZE> cause{};
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_USERAGENT, "arcmix/" ARCMIX_VERSION);
  set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kPatienceSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kPatienceSeconds);
  set(CURLOPT_WRITEFUNCTION, on_bytes);
  set(CURLOPT_WRITEDATA, &receiver);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, on_waiting);
  set(CURLOPT_XFERINFODATA, &receiver);
  const CURLcode result = from_curl<CURLcode(CURL*)>("curl_easy_perform")(curl.get());
  if (receiver.thrown) std::rethrow_exception(receiver.thrown);
  if (result == CURLE_OK) return true;
  long status = 0;  // NOLINT(google-runtime-int): libcurl's type.
  from_curl<CURLcode(CURL*, CURLINFO, ...)>("curl_easy_getinfo")(curl.get(), CURLINFO_RESPONSE_CODE,
                                                                 &status);
  if (status == kNotFound || result == CURLE_FILE_COULDNT_READ_FILE) return false;
  fail("{}: cannot download: {}; try again, or give a mirror with ⟦--from⟧", without_password(url),
       cause.data());
}

}  // namespace

std::string without_password(std::string place) {
  const size_t scheme = place.find("://");
  if (scheme == place.npos) return place;
  const size_t host = scheme + 3;
  const size_t at = place.rfind('@', place.find('/', host));
  return at == place.npos || at < host ? place : place.erase(host, at + 1 - host);
}

bool download(const std::string& place, const std::function<void(std::string_view)>& take) {
  if (place.find("://") != place.npos) return download_url(place, {take});
  std::error_code shown_on_opening;
  if (!std::filesystem::exists(place, shown_on_opening) && !shown_on_opening) return false;
  const File file = File::open(place);
  std::string block(size_t{1} << 16, '\0');
  while (const size_t bytes = file.read_some(block.data(), block.size()))
    take({block.data(), bytes});
  return true;
}

}  // namespace arcmix
