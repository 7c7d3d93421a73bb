#include "io/files/download.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <unistd.h>
#include <array>
#include <filesystem>
#include <memory>
#include <thread>
#include "base/resources.h"
#include "base/stopwatch.h"
#include "base/unicode.h"

namespace arcmix {
namespace {

/// Linked as usual, libcurl would add thirty libraries to the start-up time and the memory of every
/// command, and a wheel's own copy would not know where the system keeps its certificates.
template <class Function>
Function* from_curl(const char* name) {
  static void* const usual = dlopen("libcurl.so.4", RTLD_NOW);
  static void* const library = usual != nullptr ? usual : dlopen("libcurl-gnutls.so.4", RTLD_NOW);
  void* const found = library != nullptr ? dlsym(library, name) : nullptr;
  if (found == nullptr)
    fail("downloading needs libcurl.so.4; install it, or use ⟦--from⟧ with a folder");
  return reinterpret_cast<Function*>(found);
}

/// Keeps exceptions from passing through libcurl.
struct Receiver {
  bool give(std::string_view bytes) {
    try {
      output.write(bytes);
      pulse();
    } catch (...) {
      thrown = std::current_exception();
    }
    return !thrown;
  }

  const File& output;
  const Pulse& pulse;
  std::exception_ptr thrown{};
};

size_t on_bytes(char* bytes, size_t /*one*/, size_t count, void* receiver) {
  return static_cast<Receiver*>(receiver)->give({bytes, count}) ? count : 0;
}

int on_waiting(void* receiver, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
               curl_off_t /*sent*/) {
  return static_cast<Receiver*>(receiver)->give({}) ? 0 : 1;
}

struct Reply {
  /// Of a request that failed. With status 200, the file broke off or stalled on its way.
  bool is_worth_retrying() const {
    return status == 200 || status == 408 || status == 429 || status >= 500 ||
           result == CURLE_RECV_ERROR || result == CURLE_GOT_NOTHING ||
           result == CURLE_HTTP2_STREAM;
  }

  CURLcode result;
  long status = 0;  // NOLINT(google-runtime-int): libcurl's type.
  curl_off_t retry_after = 0;
  std::string redirect{};
  std::string cause{};  // Empty if the file came.
};

Reply request(const std::string& url, Receiver receiver) {
  constexpr curl_off_t kPatienceSeconds = 60;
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
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kPatienceSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kPatienceSeconds);
  set(CURLOPT_WRITEFUNCTION, on_bytes);
  set(CURLOPT_WRITEDATA, &receiver);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, on_waiting);
  set(CURLOPT_XFERINFODATA, &receiver);
  // The curl command reads these, and the last wins. The library does not.
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    const std::string certificates(environment_text(variable));
    if (!certificates.empty()) set(CURLOPT_CAINFO, certificates.c_str());
  }
  Reply reply{from_curl<CURLcode(CURL*)>("curl_easy_perform")(curl.get())};
  if (receiver.thrown) std::rethrow_exception(receiver.thrown);
  const auto get = from_curl<CURLcode(CURL*, CURLINFO, ...)>("curl_easy_getinfo");
  const char* redirect = nullptr;
  get(curl.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  get(curl.get(), CURLINFO_RETRY_AFTER, &reply.retry_after);
  get(curl.get(), CURLINFO_REDIRECT_URL, &redirect);
  if (redirect != nullptr) reply.redirect = redirect;
  if (reply.result != CURLE_OK) reply.cause = cause[0] != '\0' ? cause.data() : "libcurl failed";
  if (reply.status >= 300) reply.cause = fmt::format("the server answered {}", reply.status);
  return reply;
}

/// libcurl's own limit on redirects cannot bar http only after https.
bool is_safe_redirect(std::string_view from, std::string_view to) {
  return ascii_lower(to).starts_with("https://") ||
         (ascii_lower(to).starts_with("http://") && ascii_lower(from).starts_with("http://"));
}

bool download_url(std::string url, const File& output, const Warn& note, const Pulse& pulse) {
  constexpr int kMostRetries = 4;
  constexpr int kMostRedirects = 10;
  constexpr curl_off_t kLongestWaitSeconds = 300;
  const std::string shown = without_password(url);
  const auto start = static_cast<off_t>(output.size());
  for (int retries = 0, redirects = 0;;) {
    Reply reply = request(url, {output, pulse});
    if (reply.cause.empty()) return true;
    if (ftruncate(output.descriptor(), start) != 0) fail_system(output.name(), "write");
    lseek(output.descriptor(), start, SEEK_SET);
    if (reply.status == 404 || reply.result == CURLE_FILE_COULDNT_READ_FILE) return false;
    if (!reply.redirect.empty() && ++redirects <= kMostRedirects) {
      if (!is_safe_redirect(url, reply.redirect))
        fail("{}: the redirect to {} is less secure", shown, without_password(reply.redirect));
      url = reply.redirect;
      continue;
    }
    const curl_off_t seconds = reply.retry_after > 0 ? reply.retry_after : 1 << retries;
    if (reply.retry_after > 0) reply.cause += fmt::format(", and asks to wait {}s", seconds);
    if (!reply.is_worth_retrying() || ++retries > kMostRetries || seconds > kLongestWaitSeconds) {
      fail("{}: cannot download: {}; try again, or give a mirror with ⟦--from⟧", shown,
           reply.cause);
    }
    note(fmt::format("{}: {}; trying again in {}s", shown, reply.cause, seconds));
    for (const Stopwatch waited; waited.seconds() < static_cast<double>(seconds); pulse()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }
}

}  // namespace

std::string without_password(std::string place) {
  const size_t scheme = place.find("://");
  if (scheme == place.npos) return place;
  const size_t host = scheme + 3;
  const size_t at = place.rfind('@', place.find('/', host));
  return at == place.npos || at < host ? place : place.erase(host, at + 1 - host);
}

bool download(const std::string& place, const File& output, const Warn& note, const Pulse& pulse) {
  if (place.find("://") != place.npos) return download_url(place, output, note, pulse);
  std::error_code shown_on_opening;
  if (!std::filesystem::exists(place, shown_on_opening) && !shown_on_opening) return false;
  const File file = File::open(place);
  std::string block(size_t{1} << 16, '\0');
  for (size_t bytes = 0; (bytes = file.read_some(block.data(), block.size())) > 0; pulse())
    output.write({block.data(), bytes});
  return true;
}

}  // namespace arcmix
