#include "tester/models/statechart/xmi/variables.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tester/models/statechart/xmi/labels.h"

namespace lockstep::statechart::xmi {
namespace {

struct Range {
  int64_t low = 0;
  int64_t high = 0;
};

// Wider types get 16 bits too: a search could not cover more, and leaving them is reported.
constexpr Range kSigned = {-32768, 32767};
constexpr Range kUnsigned = {0, 65535};

constexpr size_t kMaxVariables = 5000;  // With the literals of enumerations.

constexpr auto kTypes = std::to_array<std::pair<absl::string_view, Range>>({
    {"bool boolean eboolean bit", {0, 1}},
    {"byte uint8 unsignedchar", {0, 255}},
    {"int8", {-128, 127}},
    {"int integer eint short long int16 int32 int64", kSigned},
    {"unsigned unsignedint uint uint16 uint32 uint64 natural unlimitednatural", kUnsigned},
});

// Types from libraries are known by how they are referred to.
std::string TypeNameOf(const Element& attribute) {
  if (const Element type = attribute.FirstKnown("type")) return type.name();
  const std::vector<pugi::xml_node> nodes = attribute.Nodes("type");
  if (nodes.empty()) return attribute.Value("type");
  const pugi::xml_node note = nodes.front().find_node(
      [](pugi::xml_node node) { return !node.attribute("referentPath").empty(); });
  if (!note.empty()) return std::string(text::LocalName(note.attribute("referentPath").value()));
  const absl::string_view id = XmiAttribute(nodes.front(), "idref");
  if (!id.empty()) return std::string(id.substr(id.find('_') + 1));  // "EAJava_int".
  const absl::string_view href = nodes.front().attribute("href").value();
  if (absl::StrContains(href, "default-uml14.xmi")) {  // ArgoUML's profile.
    if (absl::EndsWith(href, "087C")) return "Integer";
    if (absl::EndsWith(href, "0880")) return "Boolean";
  }
  return std::string(href.substr(href.find_last_of("#/") + 1));
}

// Reads "int", "uint8_t", "int[0,10]" or "0..10".
std::optional<Range> RangeOfType(absl::string_view name) {
  const std::string bounds =
      absl::StrReplaceAll(name.substr(name.find('[') + 1), {{"..", ","}, {"]", ""}});
  const std::vector<absl::string_view> ends = absl::StrSplit(bounds, ',');
  Range range;
  if (ends.size() == 2 && absl::SimpleAtoi(ends[0], &range.low) &&
      absl::SimpleAtoi(ends[1], &range.high)) {
    return range;
  }
  if (absl::StrContains(name, '[')) return std::nullopt;
  const std::string simple = Simplified(absl::StripSuffix(name, "_t"));
  for (const auto& [known, its_range] : kTypes) {
    if (text::Lists(known, simple)) return its_range;
  }
  return std::nullopt;
}

std::vector<Element> LiteralsOf(const Element& type) {
  return type.All(type && type.document().is_xmi1 ? "literal" : "ownedLiteral");
}

std::optional<int64_t> NumberOf(absl::string_view text) {
  int32_t number = 0;
  const bool is_number = absl::StartsWithIgnoreCase(text, "0x") ? absl::SimpleHexAtoi(text, &number)
                                                                : absl::SimpleAtoi(text, &number);
  return is_number ? std::optional<int64_t>(number) : std::nullopt;
}

// As in C, a literal that states no value has one more than the one before it.
std::vector<int64_t> ValuesOfLiterals(const Element& type) {
  std::vector<int64_t> values;
  for (const Element& literal : LiteralsOf(type)) {
    std::string stated = TextOfValue(literal.FirstKnown("specification"));
    if (stated.empty()) stated = DefaultOf(literal);
    if (stated.empty()) stated = literal.extension().child("initial").attribute("body").value();
    const std::optional<int64_t> number = NumberOf(stated);
    values.push_back(number.value_or(values.empty() ? 0 : values.back() + 1));
    if (number || stated.empty() || stated == literal.name()) continue;
    literal.Warn("the literal '", literal.name(), "' counts as ", values.back(), ", since '",
                 stated, "' is no integer of 32 bits");
  }
  return values;
}

std::optional<Range> RangeOf(const Element& attribute) {
  const std::string type = TypeNameOf(attribute);
  std::optional<Range> range = RangeOfType(type);
  if (const auto values = ValuesOfLiterals(attribute.FirstKnown("type")); !values.empty()) {
    range = {std::ranges::min(values), std::ranges::max(values)};
  }
  if (const std::string first = DefaultOf(attribute); type.empty() && ValueOf(attribute, first)) {
    range = absl::ascii_isalpha(first[0]) ? Range{0, 1} : kSigned;
  }
  if (!HasStereotype(attribute, "range")) return range;
  range = range.value_or(kSigned);
  for (const auto& [name, end] : {std::pair("min", &range->low), std::pair("max", &range->high)}) {
    const std::optional<Text> tag = TagOf(attribute, name);
    if (tag && !absl::SimpleAtoi(tag->text, end)) {
      attribute.Refuse("the ", name, " of ", attribute.Describe(),
                       " must be a whole number, and not '", tag->text, "'");
    }
  }
  // Eclipse leaves out a tagged value that is 0.
  if (!TagOf(attribute, "min")) range->low = 0;
  return range;
}

}  // namespace

std::vector<Element> WithSupertypes(const Element& classifier) {
  std::vector<Element> all = {classifier};
  absl::flat_hash_set<Element> seen = {classifier};
  for (size_t at = 0; at < all.size(); ++at) {
    for (const Element& supertype : SupertypesOf(all[at])) {
      if (seen.insert(supertype).second) all.push_back(supertype);
    }
  }
  return all;
}

std::vector<Element> AttributesOf(const Element& classifier) {
  std::vector<Element> features = classifier.All("feature");
  std::erase_if(features, [](const Element& feature) { return !feature.Is("Attribute"); });
  return features.empty() ? classifier.All("ownedAttribute") : features;
}

std::string DefaultOf(const Element& attribute) {
  for (const char* property : {"defaultValue", "initialValue"}) {
    if (const Element value = attribute.FirstKnown(property)) return TextOfValue(value);
  }
  return attribute.Value("default");
}

std::optional<int64_t> ValueOf(const Element& attribute, const std::string& text) {
  const Element type = attribute.FirstKnown("type");
  const std::vector<Element> literals = LiteralsOf(type);
  const auto found = std::ranges::find(literals, text::LocalName(text), &Element::name);
  if (found != literals.end()) return ValuesOfLiterals(type)[found - literals.begin()];
  if (absl::EqualsIgnoreCase(text, "true")) return 1;
  if (absl::EqualsIgnoreCase(text, "false")) return 0;
  int64_t number = 0;
  return absl::SimpleAtoi(text, &number) ? std::optional(number) : std::nullopt;
}

void VariableReader::Add(const Element& classifier, int chart) {
  for (const Element& holder : WithSupertypes(classifier)) {
    for (const Element& attribute : AttributesOf(holder)) {
      const bool is_static =
          attribute.Flag("isStatic") || attribute.Value("ownerScope") == "classifier";
      AddAttribute(attribute, is_static ? kNone : chart);
    }
  }
}

int VariableReader::Find(const Element& attribute, int chart) const {
  for (const int scope : {chart, kNone}) {
    const auto found = variables_.find(std::pair(attribute, scope));
    if (found != variables_.end()) return found->second;
  }
  return kNone;
}

void VariableReader::AddAttribute(const Element& attribute, int chart) {
  const Element type = attribute.FirstKnown("type");
  const std::string name = attribute.name();
  if (name.empty() || attribute.Is("Port") || variables_.contains(std::pair(attribute, chart))) {
    return;
  }
  const std::optional<Range> range = RangeOf(attribute);
  if (!range && type.Is("Class")) return;  // A link: actions name the object at its end.
  const std::string most = TextOfValue(attribute.FirstKnown("upperValue"));
  if (!range || (!most.empty() && most != "1")) {
    return attribute.Warn("the attribute '", name, "' is not one integer, Boolean or ",
                          "enumeration, so guards and actions that use it cannot be read");
  }
  if (!names_.emplace(name, chart).second) {
    return attribute.Warn("the attribute '", name, "' is hidden by another of that name");
  }
  const std::string first = DefaultOf(attribute);
  const std::vector<int64_t> literals = ValuesOfLiterals(type);
  const int64_t usual = literals.empty() ? 0 : literals.front();
  const std::optional<int64_t> initial = first.empty()
                                             ? std::max(range->low, std::min(usual, range->high))
                                             : ValueOf(attribute, first);
  if (!initial) {
    return attribute.Refuse("the default value of the attribute '", name, "' is '", first,
                            "', which is no whole number, truth value or literal");
  }
  if (design_.variables.size() + literals.size() >= kMaxVariables) {
    return attribute.Refuse("the model has more than ", kMaxVariables, " attributes and literals");
  }
  variables_[{attribute, chart}] = static_cast<int>(design_.variables.size());
  design_.variables.push_back(
      {name, attribute.place(), chart, range->low, range->high, *initial, literals});
  if (absl::StrContains(Simplified(TypeNameOf(attribute)), "bool")) {
    design_.variables.back().initial_type = Variable::Type::kBoolean;
  }
  AddLiterals(type);
}

// Each becomes a variable that has only one value.
void VariableReader::AddLiterals(const Element& enumeration) {
  if (!enumerations_.insert(enumeration).second) return;
  const std::vector<int64_t> values = ValuesOfLiterals(enumeration);
  for (size_t at = 0; const Element& literal : LiteralsOf(enumeration)) {
    const int64_t value = values[at++];
    Variable constant = {literal.name(), literal.place(), kNone, value, value, value};
    constant.enumerations = {enumeration.name()};
    const auto other = std::ranges::find_if(design_.variables, [&](const Variable& variable) {
      return variable.chart == kNone && variable.name == constant.name;
    });
    if (other == design_.variables.end()) {
      design_.variables.push_back(constant);
    } else if (other->low != constant.low || other->high != constant.high) {
      literal.Refuse("the literal '", constant.name, "' has another meaning at ", other->place,
                     "; rename one of them");
    } else {
      other->enumerations.push_back(enumeration.name());
    }
  }
}

}  // namespace lockstep::statechart::xmi
