// SpaceEx models from a few lines of a test, and bound to actions.
#ifndef TESTER_ONLINE_HYBRID_TESTING_SKETCH_H_
#define TESTER_ONLINE_HYBRID_TESTING_SKETCH_H_

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tester/models/hybrid/spaceex/reader.h"
#include "tester/online/hybrid/tracker.h"
#include "tester/online/inputs/planners.h"
#include "tester/online/tester.h"
#include "tester/online/testing/recorded.h"

namespace lockstep::hybrid {

struct Place {
  std::string name;
  std::string invariant;
  std::string flow;
};

struct Arrow {
  std::string source;
  std::string target;
  std::string label;
  std::string guard;
  std::string assignment;
};

struct Sketch {
  std::string name;
  std::string parameters;  // "x #c ?u !go": a variable, a constant, an uncontrolled one, a label.
  std::vector<Place> locations;
  std::vector<Arrow> edges;
};

inline std::string Element(const std::string& tag, const std::string& text) {
  return absl::StrCat("<", tag, ">", absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}}),
                      "</", tag, ">");
}

// The root, `system`, binds each once under its own name, and shares all parameters by name.
inline std::string XmlOf(const std::vector<Sketch>& sketches) {
  std::string xml = "<sspaceex>\n";
  std::string shared;
  std::string binds;
  for (const auto& [name, parameters, locations, edges] : sketches) {
    absl::StrAppend(&xml, "<component id='", name, "'>");
    absl::StrAppend(&binds, "<bind component='", name, "' as='", name, "'>");
    for (absl::string_view word : absl::StrSplit(parameters, ' ', absl::SkipEmpty())) {
      const char* kind = absl::ConsumePrefix(&word, "!")   ? "type='label'"
                         : absl::ConsumePrefix(&word, "#") ? "type='real' dynamics='const'"
                         : absl::ConsumePrefix(&word, "?") ? "type='real' controlled='false'"
                                                           : "type='real'";
      const std::string start = absl::StrCat("<param name='", word, "' ");
      absl::StrAppend(&xml, start, kind, "/>");
      if (shared.find(start) == std::string::npos) absl::StrAppend(&shared, start, kind, "/>");
      absl::StrAppend(&binds, "<map key='", word, "'>", word, "</map>");
    }
    for (const auto& [id, invariant, flow] : locations) {
      absl::StrAppend(&xml, "\n<location id='", id, "' name='", id, "'>",
                      Element("invariant", invariant), Element("flow", flow), "</location>");
    }
    for (const auto& [source, target, label, guard, assignment] : edges) {
      absl::StrAppend(&xml, "\n<transition source='", source, "' target='", target, "'>",
                      Element("label", label), Element("guard", guard),
                      Element("assignment", assignment), "</transition>");
    }
    xml += "</component>\n";
    binds += "</bind>";
  }
  return absl::StrCat(xml, "<component id='system'>", shared, binds, "</component></sspaceex>");
}

inline std::string ConfigOf(const std::string& initially, const std::string& forbidden = "") {
  return absl::StrCat("system = system\ninitially = ", initially, "\nforbidden = ", forbidden);
}

// "<set" is an input, and ">level x y" an output with two reals.
inline online::ActionDeclaration Declared(const std::string& text) {
  const std::vector<std::string> words = absl::StrSplit(text.substr(1), ' ');
  online::ActionDeclaration action = {
      .direction = text[0] == '<' ? online::Direction::kInput : online::Direction::kOutput,
      .channel = words[0],
      .place = "spec:1"};
  for (size_t at = 1; at < words.size(); ++at) {
    action.bounds.push_back({.name = words[at], .variable = words[at]});
  }
  return action;
}

// Throws if the model or the actions are invalid.
class Subject {
 public:
  Subject(const std::vector<Sketch>& sketches, const std::string& config,
          const std::vector<std::string>& actions, const std::vector<std::string>& environment = {})
      : declarations_(DeclarationsOf(actions)),
        system_(SplitNetwork::Bind(spaceex::ReadModel(XmlOf(sketches), config).value(),
                                   declarations_, environment)
                    .value()),
        interface_(online::Interface::Bind(system_.network.drawing, declarations_).value()) {}
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;

  const SplitNetwork& system() const { return system_; }
  const online::Interface& interface() const { return interface_; }

  online::Action Parsed(const std::string& label) const {
    return online::ParseLabel(declarations_, label).value();
  }

  std::unique_ptr<online::Tracker> Tracker(const online::Settings& settings,
                                           Values values = Values::kPicked) const {
    return MakeTracker(system_, interface_, settings, values);
  }

  online::Result Test(const online::Settings& settings, online::Adapter& adapter,
                      std::vector<online::Event>* events = nullptr) const {
    const auto record = [&](const online::Event& event) {
      if (events != nullptr) events->push_back(event);
    };
    const auto tracker = Tracker(settings);
    const auto planner = online::MakePlanner(*tracker, settings);
    return online::Test(*tracker, *planner, adapter, settings, record).value();
  }

  online::Result Replay(online::Settings settings, const std::vector<online::Event>& events) const {
    online::Recorded recorded(interface_, events);
    settings.passive = true;
    return Test(settings, recorded);
  }

 private:
  static std::vector<online::ActionDeclaration> DeclarationsOf(
      const std::vector<std::string>& actions) {
    std::vector<online::ActionDeclaration> declarations(actions.size());
    std::ranges::transform(actions, declarations.begin(), Declared);
    return declarations;
  }

  std::vector<online::ActionDeclaration> declarations_;
  SplitNetwork system_;
  online::Interface interface_;
};

}  // namespace lockstep::hybrid

#endif  // TESTER_ONLINE_HYBRID_TESTING_SKETCH_H_
