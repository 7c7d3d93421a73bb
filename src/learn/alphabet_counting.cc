#include "learn/alphabet_counting.h"

namespace arcmix {

Alphabet count_alphabet(const CountingPass& pass) {
  const Alphabet plain = Alphabet::before_counting();
  Alphabet::Counts counts;
  std::string form;
  pass.walk([&](std::span<const Token> tokens) {
    for (const Token& token : tokens) {
      plain.fold(token.lexeme->text, false, form);
      counts.smileys += form == ":)" || form == ":-)" ? 1 : 0;
      for (std::string_view rest = form; !rest.empty();) {
        const auto [character, bytes] = decode(rest);
        const bool is_first = rest.size() == form.size();
        rest.remove_prefix(bytes);
        if (character < 0 || character >= Alphabet::kEndOfCounted) continue;
        ++counts.anywhere[character];
        const bool is_alone = rest.empty() || is_combining(plain.characters()[character]);
        counts.alone[character] += is_first && is_alone ? 1 : 0;
      }
    }
  });
  pass.ranks.sum(counts.anywhere);
  pass.ranks.sum(counts.alone);
  pass.ranks.sum({&counts.smileys, 1});
  return Alphabet::from_counts(counts);
}

}  // namespace arcmix
