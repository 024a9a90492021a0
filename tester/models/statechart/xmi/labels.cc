#include "tester/models/statechart/xmi/labels.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/models/statechart/core/language.h"

namespace lockstep::statechart::xmi {
namespace {

constexpr int kMaxPartDepth = 50;
constexpr size_t kMaxTriggers = 1000;  // Of one transition or state, with the subtypes of signals.

// A part may refer to itself.
bool IsTooDeep(const Element& part, int depth) {
  if (depth <= kMaxPartDepth) return false;
  part.Refuse(part.Describe(), " is nested more than ", kMaxPartDepth, " deep");
  return true;
}

std::string FirstOf(std::initializer_list<std::string> texts) {
  const auto* found = std::ranges::find_if(texts, [](const auto& text) { return !text.empty(); });
  return found == texts.end() ? "" : *found;
}

// Enterprise Architect keeps a transition's trigger, guard and effect in privatedata1, 2 and 3.
std::string PrivateData(const Element& transition, const char* name) {
  return std::string(absl::StripAsciiWhitespace(
      transition.extension().child("extendedProperties").attribute(name).value()));
}

std::string BodyOf(const Element& opaque) {
  const std::vector<pugi::xml_node> bodies = opaque.Nodes("body");
  if (std::ranges::count_if(bodies, [](pugi::xml_node body) { return !body.text().empty(); }) > 1) {
    opaque.Warn(opaque.Describe(), " has several bodies; only the first is read");
  }
  return opaque.Value("body");
}

// StarUML writes the text itself where others refer to a value.
std::string TextOfProperty(const Element& owner, absl::string_view property) {
  const Element value = owner.FirstKnown(property);
  return value ? TextOfValue(value) : owner.Value(property);
}

// As a name in the language of actions.
std::string Quoted(const std::string& name) {
  const auto plain = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
  if (!name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, plain)) {
    return name;
  }
  return absl::StrCat("\"", absl::StrReplaceAll(name, {{"\\", "\\\\"}, {"\"", "\\\""}}), "\"");
}

// Empty unless `action` is one that sends or creates.
std::string TextOfAction(const Element& action) {
  if (action.Is("CreateObjectAction") || action.Is("CreateAction")) {
    const std::string kind =
        FirstOf({action.One("classifier").name(), action.One("instantiation").name()});
    return kind.empty() ? "" : "create " + Quoted(kind);
  }
  const bool sends = action.Is("SendSignalAction") || action.Is("SendAction");
  if (!sends && !action.Is("BroadcastSignalAction")) return "";
  const std::string signal = action.One("signal").name();
  if (signal.empty()) return "";
  const Element pin = action.FirstKnown("target");
  std::string target = FirstOf({TextOfValue(pin.FirstKnown("value")), TextOfValue(pin)});
  if (target == "target") target = pin.FirstKnown("type").name();  // A pin's default name.
  if (target.empty() || target == "all") return "broadcast " + Quoted(signal);
  return absl::StrCat("send ", Quoted(signal), " to ", target == "this" ? "self" : Quoted(target));
}

// An activity's actions, if they form one line.
std::optional<std::vector<Element>> ActionsInOrder(const Element& activity,
                                                   const std::vector<Element>& nodes) {
  absl::flat_hash_map<Element, Element> next;
  absl::flat_hash_set<Element> entered;
  for (const Element& edge : activity.All("edge")) {
    const std::string guard = TextOfProperty(edge, "guard");
    const Element target = edge.One("target");
    if (!edge.Is("ControlFlow") || (!guard.empty() && guard != "true") ||
        !next.emplace(edge.One("source"), target).second || !entered.insert(target).second) {
      return std::nullopt;
    }
  }
  const auto first =
      std::ranges::find_if(nodes, [&](const Element& node) { return !entered.contains(node); });
  if (first == nodes.end()) return std::nullopt;
  std::vector<Element> line;
  for (Element at = *first; at; at = next[at]) line.push_back(at);
  if (line.size() != nodes.size()) return std::nullopt;
  std::erase_if(line, [](const Element& node) {
    return node.Is("InitialNode") || absl::EndsWith(node.type(), "FinalNode");
  });
  return line;
}

void AddTexts(const Element& behaviour, int depth, std::vector<Text>& texts) {
  if (IsTooDeep(behaviour, depth)) return;
  std::vector<Element> parts =
      behaviour.Is("ActionSequence") ? behaviour.All("action") : behaviour.All("node");
  bool is_opaque = false;
  if (behaviour.Is("Activity") && !parts.empty()) {
    const std::optional<std::vector<Element>> line = ActionsInOrder(behaviour, parts);
    parts = line.value_or(std::vector<Element>());
    is_opaque = !line;
    if (is_opaque) {
      behaviour.Warn(behaviour.Describe(), " is not one line of actions, so only its name is read");
    }
  }
  for (const Element& part : parts) AddTexts(part, depth + 1, texts);
  if (!parts.empty()) return;

  std::string text = FirstOf({TextOfAction(behaviour), TextOfProperty(behaviour, "script"),
                              BodyOf(behaviour), behaviour.FirstKnown("operation").name(),
                              behaviour.name(), behaviour.FirstKnown("behavior").name(),
                              behaviour.FirstKnown("specification").name()});
  const bool does_something = is_opaque || depth > 0 || behaviour.IsMachine();
  if (text.empty() && does_something) text = behaviour.Describe();
  if (!text.empty()) texts.push_back({std::move(text), behaviour.place()});
}

Trigger FromTimeEvent(const Element& event, const Text& fallback) {
  const std::string text =
      FirstOf({TextOfProperty(event, "when"), TextOfProperty(event, "expression"), fallback.text});
  const Trigger named = {.text = {text, fallback.place}};
  if (Normalised(named).kind != Trigger::Kind::kEvent) return named;  // It says "after" or "at".
  const Document& document = event.document();
  const bool is_stated = !event.Value("isRelative").empty();
  // UML 1, StarUML and Enterprise Architect have no such flag, or do not write it.
  const bool is_relative =
      is_stated ? event.Flag("isRelative") : document.is_xmi1 || document.tool != Tool::kOther;
  if (!is_stated && document.tool == Tool::kMagicDraw) {
    event.Warn("the time event is not marked as relative, but is read as after(", text,
               "); mark it, or write at(", text, ") for a time since the start");
  }
  if (!is_stated && !is_relative) {
    event.Warn("the time event is not marked as relative, so it is read as at(", text,
               "), a time since the start; for a timeout, set isRelative");
  }
  return {.kind = is_relative ? Trigger::Kind::kAfter : Trigger::Kind::kAt, .text = named.text};
}

void AddOnce(Trigger trigger, const Element& origin, std::vector<Trigger>& triggers) {
  if (triggers.size() == kMaxTriggers) {
    return origin.Refuse(origin.Describe(), " makes more than ", kMaxTriggers,
                         " triggers in one place");
  }
  const auto is_same = [&](const Trigger& other) {
    return other.kind == trigger.kind && other.text.text == trigger.text.text;
  };
  if (std::ranges::none_of(triggers, is_same)) triggers.push_back(std::move(trigger));
}

void AddSignal(const Element& signal, const std::string& place, const Subtypes& subtypes,
               std::vector<Trigger>& triggers) {
  absl::flat_hash_set<Element> seen = {signal};
  for (std::vector<Element> waiting = {signal}; !waiting.empty();) {
    const Element next = waiting.back();
    waiting.pop_back();
    if (!next.name().empty()) AddOnce({.text = {next.name(), place}}, next, triggers);
    const auto found = subtypes.find(next);
    if (found == subtypes.end()) continue;
    for (const Element& subtype : found->second) {
      if (seen.insert(subtype).second) waiting.push_back(subtype);
    }
  }
}

// In UML 1 a trigger is the event itself. StarUML writes both. Compile() reads a name such as
// "after(5s)".
void AddTrigger(const Element& trigger, const Subtypes& subtypes, std::vector<Trigger>& triggers) {
  const Element referred = trigger.One("event");
  const Element event = referred ? referred : trigger;
  const Text name = {FirstOf({event.name(), trigger.name()}), trigger.place()};
  if (!trigger.Known("port").empty()) {
    trigger.Warn("the trigger's port is ignored: it takes its event from anywhere");
  }

  Trigger read = {.text = name};
  if (event.Is("TimeEvent")) {
    read = FromTimeEvent(event, name);
  } else if (event.Is("ChangeEvent")) {
    read.kind = Trigger::Kind::kChange;
    read.text.text = FirstOf({TextOfProperty(event, "changeExpression"),
                              TextOfProperty(event, "expression"), name.text});
  } else if (event.Is("AnyReceiveEvent") &&
             (event.document().tool != Tool::kStarUml || name.text == "all")) {
    read = {.kind = Trigger::Kind::kAny, .text = {"all", name.place}};  // StarUML's default kind.
  } else if (const Element signal = event.One("signal"); !signal.name().empty()) {
    return AddSignal(signal, name.place, subtypes, triggers);
  } else {
    read.text.text = FirstOf({event.One("operation").name(), name.text});
  }
  if (read.text.text.empty()) trigger.Refuse(trigger.Describe(), " names no event or time");
  AddOnce(std::move(read), trigger, triggers);
}

}  // namespace

std::string TextOfValue(const Element& value, int depth) {
  if (!value || IsTooDeep(value, depth)) return "";
  if (value.Is("InstanceValue")) return value.One("instance").name();
  if (const Element inner = value.One("expr")) return TextOfValue(inner, depth + 1);
  if (value.Is("Expression") && !value.Value("symbol").empty()) {
    std::vector<std::string> operands;
    for (const Element& operand : value.All("operand")) {
      operands.push_back(absl::StrCat("(", TextOfValue(operand, depth + 1), ")"));
    }
    const std::string symbol = value.Value("symbol");
    return operands.size() > 1 ? absl::StrJoin(operands, " " + symbol + " ")
                               : symbol + absl::StrJoin(operands, "");
  }
  const std::string text = FirstOf({BodyOf(value), value.Value("value")});
  if (!text.empty()) return text;
  // A literal's default is left out.
  if (value.Is("LiteralBoolean")) return "false";
  if (value.Is("LiteralInteger") || value.Is("LiteralUnlimitedNatural")) return "0";
  return value.name();
}

Guard GuardOf(const Element& transition) {
  Element guard = transition.One("guard");
  if (!guard) guard = transition.One("preCondition");
  const Element promise = transition.One("postCondition");
  if (promise) promise.Warn("the transition's postcondition is not checked");
  for (const Element& rule : transition.All("ownedRule")) {
    if (rule == guard || rule == promise) continue;
    rule.Warn(rule.Describe(), " is not its transition's guard, so it is ignored");
  }
  const std::string text =
      FirstOf({TextOfProperty(guard, "specification"), TextOfProperty(guard, "expression"),
               guard.name(), PrivateData(transition, "privatedata2")});
  if (guard && text.empty()) guard.Warn("the guard is empty, so it always holds");
  return {.text = {std::string(Unbracketed(text, "[]")), (guard ? guard : transition).place()}};
}

Behaviour BehaviourOf(const Element& owner, absl::string_view property) {
  Behaviour behaviour;
  for (const Element& part : owner.All(property)) AddTexts(part, 0, behaviour.texts);
  if (!behaviour.texts.empty()) return behaviour;

  // Enterprise Architect may have it only in its extension, a state's as an operation.
  const auto add = [&](const std::string& text) {
    if (!text.empty()) behaviour.texts.push_back({text, owner.place()});
  };
  if (property == "effect") add(PrivateData(owner, "privatedata3"));
  for (const pugi::xml_node operation : owner.extension().child("operations").children()) {
    const absl::string_view when = operation.child("type").attribute("type").value();
    if (when != absl::StripSuffix(property, "Activity")) continue;
    add(FirstOf({operation.child("behaviour").attribute("value").value(),
                 operation.attribute("name").value()}));
  }
  return behaviour;
}

std::vector<Element> SupertypesOf(const Element& classifier) {
  std::vector<Element> supertypes;
  for (const Element& generalization : classifier.Known("generalization")) {
    for (const char* property : {"general", "parent", "supertype"}) {
      if (const Element found = generalization.FirstKnown(property)) supertypes.push_back(found);
    }
  }
  return supertypes;
}

std::vector<Trigger> TriggersOf(const Element& transition, const Subtypes& subtypes) {
  std::vector<Trigger> triggers;
  for (const Element& trigger : transition.All("trigger")) AddTrigger(trigger, subtypes, triggers);
  if (!triggers.empty()) return triggers;
  const std::string names = PrivateData(transition, "privatedata1");
  for (const absl::string_view name : absl::StrSplit(names, ',', absl::SkipWhitespace())) {
    const Text text = {std::string(absl::StripAsciiWhitespace(name)), transition.place()};
    AddOnce({.text = text}, transition, triggers);
  }
  return triggers;
}

std::vector<Trigger> DeferredBy(const Element& state, const Subtypes& subtypes) {
  std::vector<Trigger> triggers;
  for (const char* property : {"deferrableTrigger", "deferrableEvent"}) {
    for (const Element& trigger : state.All(property)) AddTrigger(trigger, subtypes, triggers);
  }
  return triggers;
}

}  // namespace lockstep::statechart::xmi
