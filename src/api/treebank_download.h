#pragma once

#include "api/training.h"
#include "io/files/catalogue.h"

namespace arcmix {

/// Saves a treebank in `folder` as `train.conllu`, and `dev.conllu`, `test.conllu` and
/// `LICENSE.txt` if it has them. `source` is a mirror's URL or folder, or empty for UD's own. No
/// file appears unless all have come whole, and only with `force` does one replace a file that
/// differs.
void download_treebank(const CatalogueEntry& treebank, const std::string& source,
                       const std::string& folder, bool force, const TrainingListener& listener);

}  // namespace arcmix
