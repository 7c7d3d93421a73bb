// Templates that are accepted must compile, and read back from their own text.
#include <cstdlib>

#include "features/key_layout.h"
#include "input.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace arcmix;
  TemplateSet templates;
  allow_refusal([&] { templates = TemplateSet::parse(as_text(data, size), "input"); });
  for (size_t section = 0; section < kSectionNames.size(); ++section) {
    const KeyLayout layout(templates, static_cast<Section>(section));
  }
  if (TemplateSet::parse(templates.text(), "again").text() != templates.text()) std::abort();
  return 0;
}
