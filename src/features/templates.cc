#include "features/templates.h"

#include <fmt/format.h>

namespace arcmix {
namespace {

/// The attribute that a link is worked out from, if any.
std::optional<Attribute> source_of(Link link) {
  switch (kLinkDigits[index_of(link)].group) {
    case LinkGroup::kCounts:
    case LinkGroup::kTwins:
      return Attribute::kCoarse;
    case LinkGroup::kAgreement:
      return Attribute::kFeats;
    default:
      return std::nullopt;
  }
}

std::vector<Attribute> attributes_of(const Template& feature) {
  std::vector<Attribute> attributes;
  attributes.reserve(feature.atoms.size() + feature.links.size());
  for (const Atom& atom : feature.atoms) attributes.push_back(atom.attribute);
  for (const Link link : feature.links) {
    if (const auto attribute = source_of(link)) attributes.push_back(*attribute);
  }
  return attributes;
}

}  // namespace

std::string Atom::text() const {
  return fmt::format("{}{}.{}", kRoleNames[index_of(role)],
                     offset == 0 ? "" : fmt::format("{:+}", offset),
                     kAttributeNames[index_of(attribute)]);
}

const Atom* Template::repeated_atom() const {
  const auto found = std::ranges::find_if(atoms, &Atom::repeats);
  return found == atoms.end() ? nullptr : &*found;
}

std::string Template::text() const {
  std::vector<std::string> items;
  items.reserve(atoms.size() + links.size());
  for (const Atom& atom : atoms) items.push_back(atom.text());
  for (const Link link : links) items.emplace_back(kLinkNames[index_of(link)]);
  std::ranges::sort(items);
  std::string line = items.empty() ? "bias" : items[0];
  for (size_t i = 1; i < items.size(); ++i) line.append(" ").append(items[i]);
  return line;
}

void TemplateSet::complete_from(const TemplateSet& defaults) {
  const auto parser = sections_.begin() + index_of(Section::kArc);
  const bool has_parser =
      std::any_of(parser, sections_.end(), [](const auto& section) { return !section.empty(); });
  for (size_t i = 0; i < sections_.size(); ++i) {
    const bool given = i < index_of(Section::kArc) ? !sections_[i].empty() : has_parser;
    if (!given) sections_[i] = defaults.sections_[i];
  }
}

bool TemplateSet::shares_a_section_with(const TemplateSet& other) const {
  for (size_t i = 0; i < sections_.size(); ++i) {
    if (!sections_[i].empty() && !other.sections_[i].empty()) return true;
  }
  return false;
}

void TemplateSet::restrict_to(const TagSchema& schema) {
  drop_those_with([&](Attribute attribute) { return !schema.sources_of(attribute); });
}

void TemplateSet::drop_those_with(const std::function<bool(Attribute)>& is_lacking) {
  for (std::vector<Template>& section : sections_) {
    std::erase_if(section, [&](const Template& feature) {
      return std::ranges::any_of(attributes_of(feature), is_lacking);
    });
  }
}

ColumnSet TemplateSet::columns_used(const TagSchema& schema) const {
  ColumnSet columns;
  for (const std::vector<Template>& section : std::span(sections_).subspan(1)) {
    for (const Template& feature : section) {
      for (const Attribute attribute : attributes_of(feature)) {
        columns |= schema.sources_of(attribute).value_or(ColumnSet());
      }
    }
  }
  return columns;
}

std::string TemplateSet::text() const {
  std::string text;
  for (size_t i = 0; i < sections_.size(); ++i) {
    if (!sections_[i].empty()) text += fmt::format("[{}]\n", kSectionNames[i]);
    for (const Template& feature : sections_[i]) text += feature.text() + "\n";
  }
  return text;
}

}  // namespace arcmix
