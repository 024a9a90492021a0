#include "tester/models/statechart/core/event_check.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/names.h"

namespace lockstep::statechart {
namespace {

struct Send {
  int event = kNone;
  int chart = kNone;     // kNone for a declared input.
  int receiver = kNone;  // A chart, or kNone for all.
  std::string place;
  bool is_delivered = true;  // Otherwise only the surroundings get it.
};

std::vector<Send> SendsOf(const Design& design) {
  std::vector<Send> sends;
  for (int chart = 0; chart < std::ssize(design.charts); ++chart) {
    ForEachStatementOf(design.charts[chart], [&](const Statement& statement) {
      if (statement.event == kNone) return;
      int receiver = statement.object == kNone ? chart : design.objects[statement.object].chart;
      if (statement.kind == Statement::Kind::kBroadcast) receiver = kNone;
      sends.push_back({statement.event, chart, receiver, statement.place,
                       statement.kind != Statement::Kind::kOutput});
    });
  }
  for (const Text& input : design.inputs.value_or(std::vector<Text>{})) {
    sends.push_back({FindNamed(design.events, input.text), kNone, kNone, input.place});
  }
  return sends;
}

class Checker {
 public:
  explicit Checker(const Design& design) : design_(design), sends_(SendsOf(design)) {
    for (int chart = 0; chart < std::ssize(design.charts); ++chart) {
      for (const Transition& transition : design.charts[chart].transitions) {
        for (const Trigger& trigger : transition.triggers) {
          for (const int event : trigger.events) listeners_[event].insert({chart, kNone});
          if (trigger.kind == Trigger::Kind::kEvent) triggers_.emplace_back(chart, &trigger);
        }
      }
    }
    for (const Send& send : sends_) {
      if (send.is_delivered) receivers_[send.event].insert(send.receiver);
    }
  }

  std::vector<EventFinding> Run() && {
    for (const Send& send : sends_) CheckSend(send);
    for (const auto& [chart, trigger] : triggers_) CheckTrigger(chart, *trigger);
    for (const Text& output : design_.outputs.value_or(std::vector<Text>{})) CheckOutput(output);
    const std::vector<int> sent = Map(sends_, &Send::event);
    const std::vector<int> received = KeysOf(listeners_);
    std::vector<EventFinding> kept;
    for (EventFinding finding : findings_) {
      const bool is_unsent = finding.kind == EventFinding::Kind::kNeverSent;
      std::optional<std::string> meant = Nearest(finding.event, LooseEndsFor(finding));
      finding.near_miss_is_loose = meant.has_value();
      // Outputs such as "lock" are often close to inputs such as "unlock", and no slips.
      if (!meant && finding.is_certain) meant = Nearest(finding.event, is_unsent ? sent : received);
      if (meant) absl::StrAppend(&finding.message, "; did you mean '", *meant, "'?");
      if (meant || finding.is_certain) kept.push_back(std::move(finding));
    }
    return kept;
  }

 private:
  std::string ChartName(int chart) const { return "'" + design_.charts[chart].name + "'"; }

  // The likeliest slip is between two names that both lack their counterpart.
  std::vector<int> LooseEndsFor(const EventFinding& finding) const {
    std::vector<int> events;
    for (const EventFinding& other : findings_) {
      if (other.kind == finding.kind || (other.is_declared && finding.is_declared)) continue;
      events.push_back(other.event);
    }
    return events;
  }

  std::optional<std::string> Nearest(int event, const std::vector<int>& candidates) const {
    std::vector<std::string> names;
    for (const int other : candidates) {
      if (other != event) names.push_back(design_.events[other].name);
    }
    return text::NearestName(design_.events[event].name, names);
  }

  void Add(EventFinding finding) {
    if (!reported_.emplace(finding.kind, finding.event).second) return;
    finding.message = absl::StrCat("'", design_.events[finding.event].name, "' ", finding.message);
    findings_.push_back(std::move(finding));
  }

  void CheckSend(const Send& send) {
    const bool is_output = design_.events[send.event].to_outside;
    const bool is_awaited = listeners_.contains(send.event);
    if (is_awaited && listeners_.at(send.event).contains(send.receiver)) return;
    if (is_output && design_.outputs) return;
    const std::string origin =
        send.chart == kNone ? "is an input" : "is sent by " + ChartName(send.chart);
    const std::string flaw = is_output ? ", and is taken for an output since nothing receives it"
                             : is_awaited
                                 ? " to " + ChartName(send.receiver) + ", which never receives it"
                                 : ", but is never received";
    Add({.kind = EventFinding::Kind::kNeverReceived,
         .event = send.event,
         .place = send.place,
         .is_certain = !is_output,
         .is_declared = send.chart == kNone,
         .message = origin + flaw});
  }

  void CheckOutput(const Text& output) {
    const int event = FindNamed(design_.events, output.text);
    if (std::ranges::count(sends_, event, &Send::event) > 0) return;
    Add({.kind = EventFinding::Kind::kNeverSent,
         .event = event,
         .place = output.place,
         .is_certain = false,
         .is_declared = true,
         .message = "is an output, but is never sent"});
  }

  void CheckTrigger(int chart, const Trigger& trigger) {
    bool is_input = false;
    bool goes_elsewhere = false;
    for (const int event : trigger.events) {
      const std::set<int>& charts = receivers_[event];
      if (charts.contains(kNone) || charts.contains(chart)) return;
      is_input |= design_.events[event].from_outside;
      goes_elsewhere |= !charts.empty();
    }
    if (trigger.text.text == "*") return;
    const char* flaw = is_input         ? ", and is taken for an input since nothing sends it"
                       : goes_elsewhere ? ", but is only sent to others"
                                        : ", but is never sent";
    Add({.kind = EventFinding::Kind::kNeverSent,
         .event = FindNamed(design_.events, trigger.text.text),
         .place = trigger.text.place,
         .is_certain = !is_input,
         .message = absl::StrCat("is awaited by ", ChartName(chart), flaw)});
  }

  const Design& design_;
  const std::vector<Send> sends_;
  std::vector<std::pair<int, const Trigger*>> triggers_;

  // By event, the charts that await it and those that it is sent to. kNone is "some" and "all".
  std::map<int, std::set<int>> listeners_;
  std::map<int, std::set<int>> receivers_;

  std::set<std::pair<EventFinding::Kind, int>> reported_;
  std::vector<EventFinding> findings_;
};

}  // namespace

std::vector<EventFinding> CheckEvents(const Design& design) { return Checker(design).Run(); }

}  // namespace lockstep::statechart
