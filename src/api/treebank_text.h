#pragma once

#include "arcmix/treebank.h"
#include "io/tables/reader.h"

namespace arcmix {

/// Passes messages on in the command's terms. An empty `listener` hears nothing.
Warn in_plain_terms(const std::function<void(const std::string&)>& listener);

/// The format that all the sentences were read in, or else CoNLL-U.
Format common_format(const std::vector<Sentence>& sentences);

/// The sentences as a reader takes them, in `format` or else their common one.
std::shared_ptr<const TableSource::Text> as_table(const std::vector<Sentence>& sentences,
                                                  std::optional<Format> format,
                                                  const Pulse& pulse = {});

}  // namespace arcmix
