// For tests: every way in which a design can take a list of inputs.
#ifndef TESTER_MODELS_STATECHART_TESTING_ALL_RUNS_H_
#define TESTER_MODELS_STATECHART_TESTING_ALL_RUNS_H_

#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tester/models/statechart/core/compile.h"
#include "tester/models/statechart/core/language.h"
#include "tester/models/statechart/simulator/session.h"
#include "tester/models/statechart/testing/exploration.h"

namespace lockstep::statechart {

using Texts = std::set<std::string>;

struct AllRuns {
  // `inputs` are events and times, with blanks between them.
  AllRuns(const absl::StatusOr<Design>& design, const std::string& inputs) {
    if (!design.ok()) {
      ends = logs = {std::string(design.status().message())};
      return;
    }
    const Simulator simulator = *Simulator::Create(*design, {.timed = true});
    ForEveryChoice([&](const Chooser& choose) {
      Session session(simulator, choose, 1000);
      Turn turn = session.Start();
      for (const absl::string_view input : absl::StrSplit(inputs, ' ', absl::SkipEmpty())) {
        if (turn.ends_run()) break;
        const absl::StatusOr<vclock::Duration> time = ParseTime(input, std::nullopt);
        const int event = FindEvent(*design, std::string(input));
        if (!time.ok() && event == kNone) ends.insert(absl::StrCat("no event ", input));
        turn = time.ok() ? session.Wait(*time) : event == kNone ? Turn() : session.Send(event);
      }
      ends.insert(turn.fault            ? turn.fault->message
                  : turn.is_cut_short() ? "unsettled"
                                        : EndOf(simulator, session.state()));
      logs.insert(LogOf(simulator, turn));
    });
  }

  Texts ends;  // The innermost active states and the variables, as in "A B n=1", or the fault.
  Texts logs;  // Of the last input: exits, outputs and entries, as in "-A x +B".

 private:
  static std::string EndOf(const Simulator& simulator, const SystemState& state) {
    std::vector<std::string> words;
    for (int object = 0; object < std::ssize(state.objects); ++object) {
      for (const int leaf : simulator.ActiveLeaves(state, object)) {
        words.push_back(simulator.ChartOf(object).vertices[leaf].label);
      }
      if (state.objects[object].phase == Lifecycle::kFinished) words.emplace_back("finished");
    }
    for (const VariableValue& it : ValuesOf(simulator.design(), state)) {
      words.push_back(absl::StrCat(simulator.design().variables[it.variable].name, "=", it.value));
    }
    return absl::StrJoin(words, " ");
  }

  static std::string LogOf(const Simulator& simulator, const Turn& turn) {
    std::vector<std::string> words;
    for (const StepRecord& step : turn.steps) {
      for (const auto& [kind, object, index, other] : step.occurrences) {
        if (kind == Occurrence::Kind::kOutput)
          words.push_back(simulator.design().events[index].name);
        if (kind != Occurrence::Kind::kEntered && kind != Occurrence::Kind::kLeft) continue;
        words.push_back((kind == Occurrence::Kind::kLeft ? "-" : "+") +
                        simulator.ChartOf(object).vertices[index].label);
      }
    }
    return absl::StrJoin(words, " ");
  }
};

}  // namespace lockstep::statechart

#endif  // TESTER_MODELS_STATECHART_TESTING_ALL_RUNS_H_
