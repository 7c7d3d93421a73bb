// How a form becomes its lemma: a change of case, and then an edit of its two ends.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"
#include "doc/character_table.h"

namespace arcmix {

using Letters = std::span<const int32_t>;

/// Stored models depend on their numbers.
enum class Casing : uint8_t { kLower, kAsGiven, kTitle };
constexpr std::array kCasings{Casing::kLower, Casing::kAsGiven, Casing::kTitle};

/// A form in each casing, in normal form C and with plain apostrophes.
class Spelling {
 public:
  /// A longer form is its own lemma.
  static constexpr size_t kLongest = 64;

  /// It has no letters if the form is too long.
  Spelling(std::string_view form, const CharacterTable& table, Arena& arena);

  Letters in(Casing casing) const {
    return letters_.subspan(size() * static_cast<size_t>(casing), size());
  }
  Letters lower() const { return in(Casing::kLower); }
  size_t size() const { return letters_.size() / kCasings.size(); }
  /// Whether an earlier casing gives the same letters.
  bool repeats(Casing casing) const;

 private:
  std::span<int32_t> letters_;
};

/// The letters, in lower case, that an edit cuts from one end of a form. They are only ever
/// compared, so a model need not hold them in clear.
struct Cut {
  static Cut of(Letters letters) { return {letters.size(), hash32(letters)}; }
  bool operator==(const Cut&) const = default;

  size_t length = 0;
  uint32_t hash = hash32(Letters());
};

struct Edit {
  /// From `text`, or from version 1 of the lemmatiser's settings, which spelt the cuts out. Throws
  /// if that is damaged.
  static Edit parse(std::string_view text);
  /// What it adds to the front and to the back, and each cut's length and hash, with tabs between.
  std::string text() const;
  /// The part of such a text that people can read.
  static std::string_view added_in(std::string_view text) {
    return text.substr(0, text.find('\t', text.find('\t') + 1));
  }

  /// Whether the form has the ends that it cuts, and a lemma would be left.
  bool fits(const Spelling& form) const;
  Letters apply(Letters form, Arena& arena) const;

  bool only_cuts_back() const {
    return cut_back.length > 0 && cut_front.length == 0 && add_front.empty() && add_back.empty();
  }

  bool operator==(const Edit&) const = default;

  Cut cut_front, cut_back;
  std::vector<int32_t> add_front, add_back;
};

struct CasedEdit {
  Casing casing;
  Edit edit;
};

/// The one that keeps most of the form.
CasedEdit edit_between(const Spelling& form, Letters lemma);

/// The characters of `text` in normal form C.
std::span<int32_t> letters_of(std::string_view text, Arena& arena);

}  // namespace arcmix
