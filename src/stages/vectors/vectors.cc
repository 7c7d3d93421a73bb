#include "stages/vectors/vectors.h"

#include "base/hash.h"
#include "stages/stage_list.h"

namespace arcmix {
namespace {

Lexicon lexicon_in(const ModelSpec& model, std::string_view name) {
  return {model.settings_of(Vectors::kName).get<std::vector<uint8_t>>(name), UINT16_MAX};
}

}  // namespace

Record Vectors::settings_for(std::span<const Lexicon::Entry> clusters,
                             std::span<const Lexicon::Entry> guesses) {
  return {{"clusters", Lexicon::pack(clusters)}, {"guesses", Lexicon::pack(guesses)}};
}

Vectors::Vectors(const ModelSpec& model)
    : clusters_(lexicon_in(model, "clusters")), guesses_(lexicon_in(model, "guesses")) {}

void Vectors::describe(Lexeme& lexeme) const {
  for (const uint32_t key : {lexeme[Attribute::kCased], lexeme[Attribute::kForm]}) {
    const std::optional<uint16_t> cluster = clusters_.whole().find(key);
    if (!cluster) continue;
    if (*cluster != 0) lexeme.set_vector(*cluster, guesses_.whole().find(key).value_or(0));
    return;
  }
}

StageKind vectors_kind() {
  return {Vectors::kName, 1, make_stage<Vectors>,
          [](const ModelSpec& /*model*/) { return std::vector<std::string_view>(); }};
}

}  // namespace arcmix
