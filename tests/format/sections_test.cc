#include "format/sections.h"

#include "model/model_file.h"
#include "support/models.h"

namespace arcmix {
namespace {

using testing::HasSubstr;

File file_with_sections(const std::function<void(SectionWriter&)>& write) {
  File file = File::scratch();
  SectionWriter out(file, FileKind::kModel);
  write(out);
  out.finish();
  return file;
}

TEST(Sections, AreFoundByNameAndKeepEveryTypeOfValue) {
  const Record record{{"nothing", {}},
                      {"flag", true},
                      {"number", UINT64_MAX},
                      {"real", 0.1},
                      {"text", "none"},
                      {"names", std::vector<std::string>{"a", ""}},
                      {"bytes", std::vector<uint8_t>{0, 255}}};
  const File file = file_with_sections([&](SectionWriter& out) {
    write_record(out.begin("first"), record);
    out.begin("second").number(7);
  });
  ArchiveReader archive(file, FileKind::kModel);
  SectionReader in(archive);
  EXPECT_EQ(in.open("second").number(), 7U);
  EXPECT_TRUE(read_record(in.open("first")) == record);
  EXPECT_THAT(error_of([&] { in.open("third"); }), HasSubstr("damaged"));
}

TEST(Sections, ThatThisReleaseDoesNotKnowAreNeverPassedOver) {
  const auto error_with = [](const std::string& name, uint64_t version) {
    const File file = file_with_sections([&](SectionWriter& out) {
      write_spec(out, ModelSpec());
      write_record(out.begin("training"), {});
      write_record(out.begin("dev scores"), {});
      write_record(out.begin(name, version), {});
    });
    return error_of([&] { load_model(file); });
  };
  EXPECT_THAT(error_with("oracle settings", 1),
              HasSubstr("from a newer release, as it has a section 'oracle settings'"));
  EXPECT_THAT(error_with("parser settings", 99),
              HasSubstr("from a newer release, as it has version 99 of the section"));
}

TEST(ModelFile, HoldsAllOfAVersion1Model) {
  const StoredModel old = load_model(File::open(source_path("tests/data/formats/v1.model")));
  ByStage<const PackedWeights*> weights;
  for (const auto& [stage, packed] : old.weights) weights[stage] = &packed;
  const File file = File::scratch();
  save_model(old.spec, old.provenance, weights, file);
  const StoredModel again = load_model(file);
  EXPECT_EQ(again.spec.stages.size(), 4U);
  EXPECT_TRUE(again.spec.stages == old.spec.stages);
  EXPECT_TRUE(again.provenance.training == old.provenance.training);
  EXPECT_EQ(again.spec.templates.text(), old.spec.templates.text());
  EXPECT_EQ(again.spec.analyses.size(), old.spec.analyses.size());
  for (const auto& [stage, packed] : old.weights) {
    EXPECT_EQ(again.weights.at(stage).fingerprint(), packed.fingerprint());
  }
}

}  // namespace

}  // namespace arcmix
