#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace arcmix {

/// Gives the bytes at a URL, or in a file, to `take` as they come. False if there is nothing there.
/// It throws for any other fault, also after some bytes. While it waits, `take` gets empty pieces,
/// as a chance to throw.
bool download(const std::string& place, const std::function<void(std::string_view)>& take);

/// A URL or a path as a message may show it.
std::string without_password(std::string place);

}  // namespace arcmix
