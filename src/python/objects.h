#pragma once

#include <nanobind/nanobind.h>
#include "api/loaded_model.h"

namespace arcmix {

/// Makes the package's Sentences and Words straight from a Doc. It needs the GIL throughout.
class ObjectMaker {
 public:
  /// The classes, which keep their attributes in slots.
  ObjectMaker(nanobind::handle sentence, nanobind::handle word, nanobind::handle word_list);

  /// Appends each sentence of `doc`, which came from raw text, to the list for its text.
  void add(const Doc& doc, std::span<const size_t> texts, const nanobind::list& results) const;

 private:
  class Strings;

  /// A class, with the places of some of its slots in an instance.
  struct Slots {
    Slots(nanobind::handle of_class, std::initializer_list<const char*> names);
    /// An instance, without calling `__init__`.
    nanobind::object make(std::initializer_list<nanobind::handle> values) const;

    nanobind::object type;
    std::vector<Py_ssize_t> offsets;
  };

  nanobind::object sentence_of(const Doc::Entry& sentence, size_t number, Strings& strings) const;

  Slots sentence_;
  Slots word_;
  Slots word_list_;
};

}  // namespace arcmix
