#include "tester/fmi/host/description.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tester/xml/xml_file.h"

namespace lockstep::fmi {
namespace {

std::string Attribute(pugi::xml_node node, const char* name) {
  return std::string(absl::StripAsciiWhitespace(node.attribute(name).value()));
}

bool IsSet(pugi::xml_node node, const char* name) {
  bool set = false;
  return absl::SimpleAtob(Attribute(node, name), &set) && set;
}

std::optional<double> Positive(pugi::xml_node node, const char* name) {
  double number = 0;
  const bool read = absl::SimpleAtod(Attribute(node, name), &number);
  return read && std::isfinite(number) && number > 0 ? std::optional(number) : std::nullopt;
}

Type TypeNamed(absl::string_view name, int version) {
  if (name == "Enumeration") return version == 2 ? Type::kInt32 : Type::kInt64;
  if (version == 2 && name == "Real") return Type::kFloat64;
  if (version == 2 && name == "Integer") return Type::kInt32;
  if (version == 2 && name != "Boolean" && name != "String") return Type::kOther;
  return static_cast<Type>(std::ranges::find(kTypeNames, name) - kTypeNames.begin());
}

Variable ReadVariable(pugi::xml_node node, int version) {
  const auto is_type = [](pugi::xml_node child) {
    return TypeNamed(child.name(), 2) != Type::kOther;
  };
  const pugi::xml_node typed = version == 2 ? node.find_child(is_type) : node;
  Variable variable = {.name = node.attribute("name").value(),
                       .type = TypeNamed(typed.name(), version),
                       .causality = Attribute(node, "causality")};
  if (variable.causality.empty()) variable.causality = "local";
  const std::string variability = Attribute(node, "variability");
  const bool has_start = !typed.attribute("start").empty() || !typed.child("Start").empty();
  variable.discrete =
      variable.type > Type::kFloat64 || !(variability.empty() || variability == "continuous");
  variable.set_in_the_run = variable.causality == "input" ||
                            (variable.causality == "parameter" && variability == "tunable");
  variable.set_at_start =
      variable.causality == "input" || variable.causality == "parameter" ||
      (has_start && variability != "constant" && variable.causality != "structuralParameter");
  if (variable.type == Type::kOther) {
    variable.unusable = typed.empty() ? "of no type" : absl::StrCat("a ", typed.name());
  } else if (!node.child("Dimension").empty()) {
    variable.unusable = "an array";
  } else if (!node.attribute("clocks").empty()) {
    variable.unusable = "tied to a clock";
  }
  return variable;
}

absl::Status ReadVariables(const xml::XmlFile& file, Description& description) {
  for (const pugi::xml_node node : file.root().child("ModelVariables").children()) {
    if (node.type() != pugi::node_element) continue;
    Variable variable = ReadVariable(node, description.version);
    if (variable.name.empty() ||
        !absl::SimpleAtoi(Attribute(node, "valueReference"), &variable.reference)) {
      return absl::InvalidArgumentError(file.Place(node) +
                                        ": a variable needs a name and a valueReference");
    }
    for (const pugi::xml_node alias : node.children("Alias")) {
      description.variables.emplace(alias.attribute("name").value(), variable);
    }
    description.variables.emplace(variable.name, variable);
  }
  return absl::OkStatus();
}

template <typename Integer>
std::optional<double> FitInto(double value) {
  using Limits = std::numeric_limits<Integer>;
  const double whole = std::round(value);
  const bool fits =
      whole >= static_cast<double>(Limits::min()) && whole < std::ldexp(1.0, Limits::digits);
  return fits ? std::optional(whole) : std::nullopt;
}

}  // namespace

std::optional<double> Variable::Fit(double value) const {
  switch (type) {
    case Type::kFloat32:
      return std::abs(value) <= std::numeric_limits<float>::max() ? std::optional(value)
                                                                  : std::nullopt;
    case Type::kInt8:
      return FitInto<int8_t>(value);
    case Type::kUInt8:
      return FitInto<uint8_t>(value);
    case Type::kInt16:
      return FitInto<int16_t>(value);
    case Type::kUInt16:
      return FitInto<uint16_t>(value);
    case Type::kInt32:
      return FitInto<int32_t>(value);
    case Type::kUInt32:
      return FitInto<uint32_t>(value);
    case Type::kInt64:
      return FitInto<int64_t>(value);
    case Type::kUInt64:
      return FitInto<uint64_t>(value);
    case Type::kBoolean:
      return value != 0 ? 1 : 0;
    default:
      return value;
  }
}

absl::StatusOr<Description> ParseDescription(absl::string_view bytes, const std::string& path) {
  const absl::StatusOr<xml::XmlFile> file = xml::XmlFile::Parse(bytes, path);
  if (!file.ok()) return file.status();
  const pugi::xml_node root = file->root();
  const auto refuse = [&](pugi::xml_node node, const std::string& why) {
    return absl::InvalidArgumentError(file->Place(node) + ": " + why);
  };
  if (root.name() != absl::string_view("fmiModelDescription")) {
    return refuse(root, absl::StrCat("this is <", root.name(), ">, and not <fmiModelDescription>"));
  }
  const std::string version = Attribute(root, "fmiVersion");
  if (!absl::StartsWith(version, "2.") && !absl::StartsWith(version, "3.")) {
    return refuse(root, (version.empty() ? "it has no fmiVersion" : "this is FMI " + version) +
                            "; export the FMU as FMI 2.0 or 3.0");
  }
  const pugi::xml_node kind = root.child("CoSimulation");
  if (kind.empty()) {
    const char* offer = !root.child("ModelExchange").empty() ? "is for model exchange only"
                        : !root.child("ScheduledExecution").empty()
                            ? "is for scheduled execution only"
                            : "has no <CoSimulation>";
    return refuse(root, absl::StrCat("the FMU ", offer,
                                     "; export it for co-simulation, so that it brings a solver"));
  }
  const bool two = version.front() == '2';
  Description description = {
      .version = two ? 2 : 3,
      .identifier = Attribute(kind, "modelIdentifier"),
      .token = root.attribute(two ? "guid" : "instantiationToken").value(),
      .variable_step = IsSet(kind, "canHandleVariableCommunicationStepSize"),
      .saves_state = IsSet(kind, two ? "canGetAndSetFMUstate" : "canGetAndSetFMUState"),
      .has_event_mode = !two && IsSet(kind, "hasEventMode"),
      .returns_early = !two && IsSet(kind, "mightReturnEarlyFromDoStep"),
      .step = Positive(root.child("DefaultExperiment"), "stepSize"),
      .internal_step = Positive(kind, "fixedInternalStepSize"),
      .tolerance = Positive(root.child("DefaultExperiment"), "tolerance")};
  if (description.identifier.empty() || absl::StrContains(description.identifier, '/')) {
    return refuse(kind, "modelIdentifier must name the FMU's library, with no folder");
  }
  if (absl::Status read = ReadVariables(*file, description); !read.ok()) return read;
  return description;
}

}  // namespace lockstep::fmi
