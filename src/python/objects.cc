#include "python/objects.h"

#include <structmember.h>

#include "base/strings.h"

namespace arcmix {

namespace nb = nanobind;

/// One Python string for each text of a Doc's lexemes, tags and labels, which stay where they are.
class ObjectMaker::Strings {
 public:
  nb::handle operator()(std::string_view text) {
    if (text.empty()) return empty_;
    nb::object& made = known_[text.data()];
    if (!made.is_valid()) made = nb::str(text.data(), text.size());
    return made;
  }

  nb::object copy(std::string_view text) const {
    return text.empty()              ? empty_
           : text == "SpaceAfter=No" ? no_space_
                                     : nb::str(text.data(), text.size());
  }

 private:
  struct HashAddress {
    size_t operator()(const char* text) const { return reinterpret_cast<size_t>(text) >> 3; }
  };

  nb::str empty_{""};
  nb::str no_space_{"SpaceAfter=No"};
  tsl::robin_pg_map<const char*, nb::object, HashAddress> known_;
};

ObjectMaker::Slots::Slots(nb::handle of_class, std::initializer_list<const char*> names)
    : type(nb::borrow(of_class)) {
  for (const char* name : names) {
    const nb::object slot = of_class.attr(name);
    if (!Py_IS_TYPE(slot.ptr(), &PyMemberDescr_Type)) throw nb::type_error("a slot is missing");
    offsets.push_back(reinterpret_cast<PyMemberDescrObject*>(slot.ptr())->d_member->offset);
  }
}

nb::object ObjectMaker::Slots::make(std::initializer_list<nb::handle> values) const {
  nb::object made = nb::steal(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.ptr()), 0));
  if (!made.is_valid()) throw nb::python_error();
  const nb::handle* value = values.begin();
  for (const Py_ssize_t offset : offsets) {
    *reinterpret_cast<PyObject**>(reinterpret_cast<char*>(made.ptr()) + offset) =
        (value++)->inc_ref().ptr();
  }
  return made;
}

ObjectMaker::ObjectMaker(nb::handle sentence, nb::handle word, nb::handle word_list)
    : sentence_(sentence, {"_words", "comments", "_empty_nodes", "_origin"}),
      word_(word, {"form", "lemma", "upos", "xpos", "_feats", "head", "label", "deps", "_misc",
                   "start", "end", "_token", "_empty_nodes", "_id", "_siblings"}),
      word_list_(word_list, {}) {}

void ObjectMaker::add(const Doc& doc, std::span<const size_t> texts,
                      const nb::list& results) const {
  Strings strings;
  for (size_t i = 0; i < texts.size(); ++i) {
    auto sentences = nb::borrow<nb::list>(results[texts[i]]);
    sentences.append(sentence_of(doc.sentences()[i], sentences.size() + 1, strings));
  }
}

nb::object ObjectMaker::sentence_of(const Doc::Entry& sentence, size_t number,
                                    Strings& strings) const {
  std::string text;
  append_opening(*sentence.text, "", text);
  append_text_comments(sentence, text += fmt::format("{}\n", number));
  text.pop_back();
  nb::list comments;
  for_each_piece(text, '\n', [&](std::string_view line) { comments.append(strings.copy(line)); });

  auto words = nb::borrow<nb::list>(word_list_.make({}));
  const nb::object none_of_them = nb::tuple();
  const std::span<const WordProbabilities> sure = sentence.changed.confidence.words;
  size_t word = 0;
  for (const TextToken& token : sentence.text->tokens) {
    text.clear();
    if (token.words > 1) append_range(token, word + 1, false, text);
    const nb::object range = strings.copy(text);
    const nb::int_ start(token.start);
    const nb::int_ end(token.end);
    for (const size_t last = word + token.words; word < last; ++word) {
      const Row row = row_of(sentence.tokens[word]);
      text.clear();
      append_misc(token.words == 1 ? &token : nullptr, false,
                  sure.empty() ? WordProbabilities() : sure[word], text);
      const nb::object head = row.head == kNoHead ? nb::object(nb::none()) : nb::int_(row.head);
      words.append(word_.make({strings(row.form), strings(row.lemma == "_" ? "" : row.lemma),
                               strings(row.upos), strings(row.xpos), strings(row.feats), head,
                               strings(row.label), strings({}), strings.copy(text), start, end,
                               range, none_of_them, nb::int_(word + 1), words}));
    }
  }
  return sentence_.make({words, comments, none_of_them, nb::make_tuple("conllu", "")});
}

}  // namespace arcmix
