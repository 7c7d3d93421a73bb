#include "io/text/record_files.h"

#include "base/error.h"
#include "base/unicode.h"
#include "io/tables/output_kind.h"

namespace arcmix {

void require_replaceable_records(const std::string& path, Target target, bool force) {
  constexpr size_t kEnoughBytes = size_t{1} << 20;  // For the first row's own fields.
  if (force || !would_be_replaced(path)) return;
  const std::string start = start_of(path, kEnoughBytes);
  const bool is_ours =
      target == Target::kCsv
          ? without_byte_order_mark(start).starts_with(kCsvHeader)
          : start.find(std::string(kJsonSentences) + R"({"text":)") != start.npos &&
                start.find(R"("words":[{"doc_id":)") != start.npos;
  if (is_ours) return;
  refuse_to_replace(path, fmt::format("this file is no output of ⟦--to {}⟧, and would be destroyed",
                                      kTargetNames[index_of(target)]));
}

}  // namespace arcmix
