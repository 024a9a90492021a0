#include "tester/adapter/fmi/host/description.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tester/text/xml_file.h"
#include "vclock/base/errors.h"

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
  variable.discrete = variable.type > Type::kFloat64 || !node.attribute("clocks").empty() ||
                      !(variability.empty() || variability == "continuous");
  variable.set_in_the_run = variable.causality == "input" ||
                            (variable.causality == "parameter" && variability == "tunable");
  variable.set_at_start =
      variable.causality == "input" || variable.causality == "parameter" ||
      (has_start && variability != "constant" && variable.causality != "structuralParameter");
  if (variable.type == Type::kOther) {
    variable.unusable = typed.empty() ? "of no type" : absl::StrCat("a ", typed.name());
  } else if (!node.child("Dimension").empty()) {
    variable.unusable = "an array";
  }
  for (const absl::string_view word :
       absl::StrSplit(node.attribute("clocks").value(), ' ', absl::SkipEmpty())) {
    if (uint32_t clock = 0; absl::SimpleAtoi(word, &clock)) variable.clocks.push_back(clock);
  }
  return variable;
}

absl::StatusOr<Clock> ReadClock(const text::XmlFile& file, pugi::xml_node node,
                                const Variable& variable, const Description& description) {
  using Kind = Clock::Kind;
  static const std::map<std::string, Kind> kKinds = {{"constant", Kind::kFixed},
                                                     {"fixed", Kind::kFixed},
                                                     {"tunable", Kind::kTunable},
                                                     {"changing", Kind::kChanging},
                                                     {"countdown", Kind::kCountdown}};
  const auto refuse = [&](const char* why) {
    return file.ErrorAt(node, "the clock '", variable.name, "' ", why);
  };
  if (!description.has_event_mode) {
    return refuse("needs Event Mode, and the FMU does not say hasEventMode");
  }
  Clock clock = {variable.name, variable.reference};
  if (variable.causality != "input") return clock;
  const pugi::xml_node types = file.root().child("TypeDefinitions");
  const pugi::xml_node type =
      types.find_child_by_attribute("ClockType", "name", node.attribute("declaredType").value());
  const auto holder = [&](const char* name) { return node.attribute(name).empty() ? type : node; };
  const auto seconds = [&](const char* decimal, const char* counter) -> std::optional<double> {
    const std::optional<double> count = Positive(holder(counter), counter);
    const std::optional<double> resolution = Positive(holder("resolution"), "resolution");
    return count && resolution ? *count / *resolution : Positive(holder(decimal), decimal);
  };
  const auto kind = kKinds.find(Attribute(holder("intervalVariability"), "intervalVariability"));
  if (kind == kKinds.end()) {
    return refuse(
        "is a triggered input, which would never tick; Lockstep activates only time-based clocks");
  }
  clock.kind = kind->second;
  clock.interval = seconds("intervalDecimal", "intervalCounter");
  clock.shift = seconds("shiftDecimal", "shiftCounter").value_or(0);
  return clock;
}

absl::Status ReadVariables(const text::XmlFile& file, Description& description) {
  for (const pugi::xml_node node : file.root().child("ModelVariables").children()) {
    if (node.type() != pugi::node_element) continue;
    Variable variable = ReadVariable(node, description.version);
    if (variable.name.empty() ||
        !absl::SimpleAtoi(Attribute(node, "valueReference"), &variable.reference)) {
      return file.ErrorAt(node, "a variable needs a name and a valueReference");
    }
    if (description.version == 2 && variable.causality == "independent" && variable.IsNumber())
      description.time = variable;
    if (node.name() == absl::string_view("Clock")) {
      ASSIGN_OR_RETURN(description.clocks.emplace_back(),
                       ReadClock(file, node, variable, description));
    }
    for (const pugi::xml_node alias : node.children("Alias")) {
      description.variables.emplace(alias.attribute("name").value(), variable);
    }
    description.variables.emplace(variable.name, variable);
  }
  return absl::OkStatus();
}

}  // namespace

std::optional<double> Variable::Fit(double value) const {
  return WithZeroOf(type, [&](auto zero) -> std::optional<double> {
    using Limits = std::numeric_limits<decltype(zero)>;
    if (type == Type::kBoolean) return value != 0 ? 1 : 0;
    if (type == Type::kFloat32 && !(std::abs(value) <= Limits::max())) return std::nullopt;
    if (!Limits::is_integer) return value;
    const double whole = std::round(value);
    const bool fits =
        whole >= static_cast<double>(Limits::min()) && whole < std::ldexp(1.0, Limits::digits);
    return fits ? std::optional(whole) : std::nullopt;
  });
}

absl::StatusOr<Description> ParseDescription(absl::string_view bytes, const std::string& path) {
  ASSIGN_OR_RETURN(const text::XmlFile file, text::XmlFile::Parse(bytes, path));
  const pugi::xml_node root = file.root();
  if (root.name() != absl::string_view("fmiModelDescription")) {
    return file.ErrorAt(root, "this is <", root.name(), ">, and not <fmiModelDescription>");
  }
  const std::string version = Attribute(root, "fmiVersion");
  if (!absl::StartsWith(version, "2.") && !absl::StartsWith(version, "3.")) {
    return file.ErrorAt(root,
                        (version.empty() ? "it has no fmiVersion" : "this is FMI " + version) +
                            "; export the FMU as FMI 2.0 or 3.0");
  }
  const pugi::xml_node kind = root.child("CoSimulation");
  if (kind.empty()) {
    const char* offer = !root.child("ModelExchange").empty() ? "is for model exchange only"
                        : !root.child("ScheduledExecution").empty()
                            ? "is for scheduled execution only"
                            : "has no <CoSimulation>";
    return file.ErrorAt(root, "the FMU ", offer,
                        "; export it for co-simulation, so that it brings a solver");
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
      .evaluates_discrete_states = IsSet(kind, "providesEvaluateDiscreteStates"),
      .step = Positive(root.child("DefaultExperiment"), "stepSize"),
      .internal_step = Positive(kind, "fixedInternalStepSize"),
      .tolerance = Positive(root.child("DefaultExperiment"), "tolerance")};
  if (description.identifier.empty() || absl::StrContains(description.identifier, '/')) {
    return file.ErrorAt(kind, "modelIdentifier must name the FMU's library, with no folder");
  }
  RETURN_IF_ERROR(ReadVariables(file, description));
  return description;
}

}  // namespace lockstep::fmi
