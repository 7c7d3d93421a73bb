// TemplateSet::parse: from the notation to templates, or to a message with the line.
#include "base/error.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "features/templates.h"

namespace arcmix {
namespace {

/// The roles and links that mean something in each section.
struct TemplateWords {
  std::string_view roles;
  std::string_view links;
};

constexpr std::string_view kPairLinks =
    "dir dist verbs puncts conjs htwins dtwins agree.case agree.number agree.gender agree.person";

constexpr std::array<TemplateWords, kSectionNames.size()> kVocabularies{{
    {"d", ""},
    {"h d g s o l r child", "dir dist agree.case agree.number agree.gender agree.person"},
    {"h d between", kPairLinks},
    {"h d between", kPairLinks},
    {"h d s", kPairLinks},
    {"h d g", "dir dist gdir agree.case agree.number agree.gender agree.person"},
    {"h d s g", "dir dist gdir"},
    {"h d s t", "dir dist"},
    {"h d between", kPairLinks},
}};

template <class Enum>
Enum known_name(Names names, std::string_view name, std::string_view kind) {
  if (const auto found = find_name<Enum>(names, name)) return *found;
  const std::string_view nearest = nearest_name(names, name);
  if (nearest.empty()) fail("unknown {} {}; it must be {}", kind, quote(name), list_names(names));
  fail("unknown {} {}; did you mean '{}'?", kind, quote(name), nearest);
}

void check_atom(const Atom& atom, Section section) {
  const std::string_view roles = kVocabularies[index_of(section)].roles;
  if (!has_word(roles, kRoleNames[index_of(atom.role)])) {
    fail("'{}' cannot be used in [{}], whose words are: {}", atom.text(),
         kSectionNames[index_of(section)], roles);
  }
  if (atom.role == Role::kBetween && atom.attribute != Attribute::kCoarse) {
    fail("'{}': the words between can only be asked for 'coarse'", atom.text());
  }
  if (atom.role == Role::kChild && atom.attribute == Attribute::kFeat) {
    fail("'{}' would repeat twice over; use child.feats", atom.text());
  }
  if (atom.repeats() && atom.offset != 0) fail("'{}' cannot take an offset", atom.text());
  if (section != Section::kTagger) {
    if (comes_from_lexicon(atom.attribute)) fail("'{}' can only be used in [tagger]", atom.text());
    return;
  }
  if (atom.attribute == Attribute::kLemma || atom.attribute >= Attribute::kFeat ||
      (comes_from_tags(atom.attribute) && atom.offset >= 0)) {
    fail("'{}' is not known when the tagger reaches the word", atom.text());
  }
}

Atom read_atom(std::string_view item) {
  const size_t dot = item.find('.');
  const size_t sign = std::min(item.find_first_of("+-"), dot);
  Atom atom{known_name<Role>(kRoleNames, item.substr(0, sign), "word"), 0,
            known_name<Attribute>(kAttributeNames, item.substr(dot + 1), "attribute")};
  if (sign < dot) {
    const auto distance = parse_index(item.substr(sign + 1, dot - sign - 1));
    if (!distance || *distance > Words::kReach) {
      fail("'{}': an offset is a number from -{} to +{}", item, Words::kReach, Words::kReach);
    }
    atom.offset = static_cast<int>(*distance) * (item[sign] == '-' ? -1 : 1);
  }
  return atom;
}

template <class Item>
void add_once(std::vector<Item>& items, Item item, std::string_view text) {
  const auto place = std::lower_bound(items.begin(), items.end(), item);
  if (place != items.end() && *place == item) fail("'{}' stands twice in this template", text);
  items.insert(place, item);
}

Template read_template(std::string_view line, Section section) {
  Template feature;
  for_each_word(line, [&](std::string_view item) {
    if (item == "bias") return;
    if (item.find('.') != std::string_view::npos && !item.starts_with("agree.")) {
      const Atom atom = read_atom(item);
      check_atom(atom, section);
      if (atom.repeats() && feature.repeated_atom() != nullptr) {
        fail("'{}' is a second item with several values; a template may have one", item);
      }
      return add_once(feature.atoms, atom, item);
    }
    const auto link = known_name<Link>(kLinkNames, item, "item");
    if (!has_word(kVocabularies[index_of(section)].links, item)) {
      fail("'{}' cannot be used in [{}]", item, kSectionNames[index_of(section)]);
    }
    add_once(feature.links, link, item);
  });
  return feature;
}

}  // namespace

TemplateSet TemplateSet::parse(std::string_view text, const std::string& name) {
  TemplateSet set;
  std::optional<Section> section;
  const auto read_line = [&](std::string_view line) {
    if (!is_utf8(line) || line.find('\0') != line.npos) fail("not UTF-8 text; save it as UTF-8");
    line = trim(line.substr(0, line.find('#')));
    if (line.empty()) return;
    if (line.starts_with('[') && line.ends_with(']')) {
      section =
          known_name<Section>(kSectionNames, trim(line.substr(1, line.size() - 2)), "section");
      return;
    }
    if (!section) fail("a template must come after a heading such as [arc]");
    std::vector<Template>& templates = set.sections_[index_of(*section)];
    Template feature = read_template(line, *section);
    if (std::ranges::count(templates, feature) > 0) fail("this template is already in the section");
    if (templates.size() == kMostTemplatesPerSection) {
      fail("more than the limit of {} templates in a section", kMostTemplatesPerSection);
    }
    templates.push_back(std::move(feature));
  };

  text = without_byte_order_mark(text);
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
    try {
      read_line(line);
    } catch (const Error& error) {
      fail("{}:{}: {}", name, number, error.marked());
    }
  }
  return set;
}

}  // namespace arcmix
