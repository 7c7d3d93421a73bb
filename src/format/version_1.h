// Readers of version 1 of each format, in which values have places and no names. They turn what
// that release wrote, and what it took for granted, into today's types. What they read and the
// values that they give must never change, so they share no default with the rest of the code.
#pragma once

#include "train/plan/checkpoint.h"

namespace arcmix::version_1 {

CorpusSummary read_corpus_summary(ArchiveReader& in);

StoredModel read_model(ArchiveReader& in);

// A checkpoint's three parts, which must be read in this order.
RunDefinition read_run_definition(ArchiveReader& in, const CorpusSummary& train);
TrainingState read_progress(ArchiveReader& in);
/// Returns the steps in the averages.
uint64_t read_live_weights(ArchiveReader& in, const VisitLiveWeight& visit);

// What the three readers share.
void read_analyses(ArchiveReader& in, std::vector<Analysis>& analyses);
void read_labels(ArchiveReader& in, std::vector<Label>& labels);
/// Settings were stored as the text that people saw. This gives them their types.
Record read_settings(ArchiveReader& in);
ModelSpec read_spec(ArchiveReader& in, Provenance& provenance);

}  // namespace arcmix::version_1
