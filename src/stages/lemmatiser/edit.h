// How a form becomes its lemma: a change of case, and then an edit of its two ends.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/arena.h"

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
  Spelling(std::string_view form, Arena& arena);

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

struct Edit {
  /// From `text`. Throws if that is damaged.
  static Edit parse(std::string_view text);
  /// Its four parts, with tabs between them.
  std::string text() const;

  /// Whether the form has the ends that it cuts, and a lemma would be left.
  bool fits(const Spelling& form) const;
  Letters apply(Letters form, Arena& arena) const;

  std::vector<int32_t> cut_front, add_front, cut_back, add_back;  // What is cut is in lower case.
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
