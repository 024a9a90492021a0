#include "tester/models/statechart/xmi/objects.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/structure.h"
#include "tester/models/statechart/xmi/labels.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart::xmi {
namespace {

struct Slot {
  Element attribute;
  Text value;
};

std::vector<Slot> SlotsOf(const Element& instance) {
  std::vector<Slot> slots;
  for (const Element& slot : instance.All("slot")) {
    const Element attribute =
        slot.FirstKnown(slot.Is("AttributeLink") ? "attribute" : "definingFeature");
    const Element value = slot.FirstKnown("value");
    if (attribute && value) slots.push_back({attribute, {TextOfValue(value), slot.place()}});
  }
  return slots;
}

// For the attributes of `base`: the slots of `instance`, or else the defaults with which its own
// class, or one on the way to `base`, declares them again.
std::vector<Slot> FirstValuesOf(const Element& instance, const Element& base) {
  const std::vector<Element> inherited = WithSupertypes(base);
  absl::flat_hash_map<std::string, Element> attributes;
  for (const Element& type : inherited) {
    for (const Element& one : AttributesOf(type)) attributes.try_emplace(one.name(), one);
  }
  std::vector<Slot> given = SlotsOf(instance);
  for (const Element& own : instance.Known("classifier")) {
    for (const Element& type : WithSupertypes(own)) {
      if (std::ranges::count(inherited, type) > 0) continue;
      for (const Element& attribute : AttributesOf(type)) {
        const std::string value = DefaultOf(attribute);
        if (!value.empty()) given.push_back({attribute, {value, attribute.place()}});
      }
    }
  }
  std::vector<Slot> values;
  for (const Slot& slot : given) {
    const auto found = attributes.extract(slot.attribute.name());
    if (found) values.push_back({found.mapped(), slot.value});
  }
  return values;
}

bool IsQueue(const Element& element) { return HasStereotype(element, "queue"); }
bool IsCreated(const Element& element) { return HasStereotype(element, "created"); }

bool IsPackage(const Element& element) { return element.Is("Package") || element.Is("Model"); }

// From the instance if it says, or else from its class. Either may be null.
std::optional<Text> Setting(const Element& instance, const Element& type, absl::string_view name) {
  for (const Slot& slot : SlotsOf(instance)) {
    if (Simplified(slot.attribute.name()) == name) return slot.value;
  }
  if (std::optional<Text> tag = TagOf(instance, name)) return tag;
  if (std::optional<Text> tag = TagOf(type, name)) return tag;
  for (const Element& attribute : AttributesOf(type)) {
    if (Simplified(attribute.name()) == name && !DefaultOf(attribute).empty()) {
      return Text{DefaultOf(attribute), attribute.place()};
    }
  }
  return std::nullopt;
}

class ObjectReader {
 public:
  ObjectReader(const std::vector<const Document*>& documents, Design& design)
      : documents_(documents), project_(*documents.front()->project), design_(design) {
    for (const Document* document : documents) Extend(elements_, document->elements);
  }

  void Read(const std::vector<Classifier>& classifiers) {
    FindInstances(classifiers);
    for (const Element& element : elements_) {
      if (!IsQueue(element)) continue;
      if (element.IsClass() || IsPackage(element)) {
        for (const Element& instance : instances_[element]) AddQueue(instance, element);
        if (instances_[element].empty()) AddQueue({}, element);
      } else if (!element.IsInstance()) {
        element.Warn("«queue» on ", element.Describe(), " is ignored: only a class, ",
                     "an instance or a package can have it");
      } else if (!IsQueue(element.FirstKnown("classifier"))) {
        AddQueue(element, element.FirstKnown("classifier"));
      }
    }
    for (const Classifier& classifier : classifiers) {
      const Element type = classifier.element;
      const std::vector<Element> instances = instances_[type];
      if (classifier.has_several_machines && (IsCreated(type) || !instances.empty())) {
        type.Refuse(type.Describe(), " has several state machines, so its objects ",
                    "need one of them to be its classifier behaviour");
      }
      design_.charts[classifier.chart].queue = QueueAround(type);
      for (const Element& instance : instances) AddObject(instance, classifier);
      if (instances.empty() && IsCreated(type)) AddObject({}, classifier);
      SetInitialValues(instances, classifier);
    }
  }

 private:
  // A class with no machine of its own has that of its nearest supertype.
  void FindInstances(const std::vector<Classifier>& classifiers) {
    absl::flat_hash_set<Element> with_machines;
    for (const Element& element : elements_) {
      if (element.IsMachine()) with_machines.insert(element.owner());
    }
    for (const Classifier& classifier : classifiers) with_machines.insert(classifier.element);
    for (const Element& element : elements_) {
      if (!element.IsInstance()) continue;
      for (const Element& type : element.Known("classifier")) {
        const std::vector<Element> types = WithSupertypes(type);
        const auto found = std::ranges::find_if(
            types, [&](const Element& each) { return with_machines.contains(each); });
        instances_[found == types.end() ? type : *found].push_back(element);
        if (found == types.end()) WarnOfUnlisted(element, types);
      }
    }
  }

  void WarnOfUnlisted(const Element& instance, const std::vector<Element>& types) const {
    for (const Element& type : types) {
      if (std::ranges::count(documents_, &type.document()) > 0) continue;
      if (std::ranges::none_of(type.Known("ownedBehavior"), &Element::IsMachine) &&
          (!IsQueue(type) || IsQueue(instance))) {
        continue;
      }
      return instance.Warn(instance.Describe(), " is left out, since its class is in ",
                           type.document().file.path(),
                           "; list that file too under charts in a system file");
    }
  }

  int Number(const Text& text, absl::string_view what, int most) {
    int number = 0;
    if (absl::SimpleAtoi(text.text, &number) && number >= 1 && number <= most) return number;
    project_.Refuse(text.place, what, " must be a whole number from 1 to ", most, ", and not '",
                    text.text, "'");
    return 1;
  }

  void AddQueue(const Element& instance, const Element& type) {
    const Element& declared = instance ? instance : type;
    Queue queue = {.name = declared.name().empty() ? type.name() : declared.name(),
                   .place = declared.place()};
    if (const std::optional<Text> size = Setting(instance, type, "size")) {
      queue.size = Number(*size, "a queue's size", kMaxQueueSize);
    } else {
      declared.Warn("the queue '", queue.name, "' has no size, so it holds ", queue.size,
                    " events");
    }
    if (const std::optional<Text> policy = Setting(instance, type, "policy")) {
      const absl::StatusOr<Queue::Policy> parsed = ParsePolicy(text::LocalName(policy->text));
      if (!parsed.ok()) project_.Refuse(policy->place, parsed.status().message());
      queue.policy = parsed.value_or(queue.policy);
    }
    const auto [first, is_first] =
        queues_.emplace(IsPackage(declared) ? declared : declared.owner(), design_.queues.size());
    if (!is_first) {
      declared.Warn("the objects of this package start on the queue '",
                    design_.queues[first->second].name, "', and use '", queue.name,
                    "' only once they are moved to it");
    }
    design_.queues.push_back(std::move(queue));
  }

  int QueueAround(Element element) const {
    for (; element; element = element.owner()) {
      if (const auto found = queues_.find(element); found != queues_.end()) return found->second;
    }
    return kNone;
  }

  void AddObject(const Element& instance, const Classifier& classifier) {
    const Element& declared = instance ? instance : classifier.element;
    Object object = {
        .name = instance.name().empty() ? design_.charts[classifier.chart].name : instance.name(),
        .place = declared.place(),
        .chart = classifier.chart,
        .queue = QueueAround(instance),
        .runs_at_start = !IsCreated(instance) && !IsCreated(classifier.element),
    };
    const std::optional<Text> count =
        object.runs_at_start ? std::nullopt : TagOf(declared, "count");
    const int copies = count ? Number(*count, "a count of objects", kMaxObjects) : 1;
    if (std::ssize(design_.objects) + copies > kMaxObjects) {
      return declared.Refuse("a design can have ", kMaxObjects, " objects at most");
    }
    for (int copy = 1; copy <= copies; ++copy) {
      design_.objects.push_back(object);
      if (count) absl::StrAppend(&design_.objects.back().name, copy);
    }
  }

  // The objects of a chart all start with the same values.
  void SetInitialValues(const std::vector<Element>& instances, const Classifier& classifier) {
    std::map<int, std::vector<std::pair<int64_t, std::string>>> given;  // By variable, with places.
    for (const Element& instance : instances) {
      for (const Slot& slot : FirstValuesOf(instance, classifier.element)) {
        const int variable = classifier.variables->Find(slot.attribute, classifier.chart);
        if (variable == kNone) continue;
        const auto value = ValueOf(slot.attribute, slot.value.text);
        if (!value) {
          return project_.Refuse(slot.value.place, "'", slot.value.text, "' is no value for '",
                                 slot.attribute.name(), "'");
        }
        given[variable].emplace_back(*value, slot.value.place);
      }
    }
    for (const auto& [index, values] : given) {
      Variable& variable = design_.variables[index];
      if (values.size() == instances.size()) variable.initial = values.front().first;
      for (const auto& [value, place] : values) {
        if (value == variable.initial) continue;
        project_.Refuse(place, "the objects of a class must all start with the same '",
                        variable.name, "', but this one has ", value, " and another ",
                        variable.initial);
      }
    }
  }

  const std::vector<const Document*>& documents_;
  std::vector<Element> elements_;
  Project& project_;
  Design& design_;
  absl::flat_hash_map<Element, std::vector<Element>> instances_;  // By classifier.
  absl::flat_hash_map<Element, int> queues_;                      // By package.
};

}  // namespace

absl::StatusOr<Queue::Policy> ParsePolicy(absl::string_view text) {
  if (absl::EqualsIgnoreCase(text, "fifo")) return Queue::Policy::kFifo;
  if (absl::EqualsIgnoreCase(text, "set")) return Queue::Policy::kSet;
  return Invalid("a queue's policy must be fifo or set, and not ", Excerpt(text));
}

void AddObjects(const std::vector<const Document*>& documents,
                const std::vector<Classifier>& classifiers, Design& design) {
  ObjectReader(documents, design).Read(classifiers);
}

}  // namespace lockstep::statechart::xmi
