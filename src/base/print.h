// fmt::format. Since fmt 11 it needs the library's large header; before, the small one has it.
#pragma once

#include <fmt/core.h>

#if FMT_VERSION >= 110000
#include <fmt/format.h>
#endif
