#include "tester/models/statechart/timed/automata.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/timed/functions.h"

namespace lockstep::statechart::timed {
namespace {

using Words = std::vector<std::string>;

// An edge whose target is not known yet, so that more can be added to it.
struct OpenEdge {
  std::string source;
  Words guards;
  std::string sync;
  Words updates;
  Deeds deeds;
};

// All the ways by which control gets to some point of the program.
using Arrivals = std::vector<OpenEdge>;

// A timer whose length is set has its own copy of that, since its invariant must hold until it has
// heard of a restart.
std::string TimerProcess(const steps::Program& program, int number, const Wiring& wiring) {
  const steps::Timer& timer = program.timers[number];
  const SetTime& set = wiring.set_times[number];
  std::string time = absl::StrCat(timer.time / wiring.unit);
  std::string next_time = time;
  std::string declares;
  std::string takes;
  std::string drops;
  std::string clears = RestartName(number) + " = 0";
  if (set.cell != kNone) {
    const int64_t scale = set.unit / wiring.unit;
    time = "length";
    next_time = absl::StrCat(NextLengthName(number), " * ", scale);
    declares = absl::StrCat("int[0, ", LongestOf(program, set) * scale, "] length;");
    takes = absl::StrCat("length = ", next_time, ", ");
    drops = "assign length = 0;";
    absl::StrAppend(&clears, ", ", NextLengthName(number), " = 0");
  }
  const char* starts = timer.absolute ? R"(
    $0 -> on { guard $1 && x < $2; sync stepped?; assign $3$4; },
    $0 -> off { guard $1 && x >= $2; sync stepped?; assign $4, $5 = 0; },)"
                                      : R"(
    $0 -> on { guard $1; sync stepped?; assign $3$4, x = 0; },)";
  const std::string runs = CellName(timer.cell);
  const auto starts_from = [&](const char* location) {
    return absl::Substitute(starts, location, RestartName(number), next_time, takes, clears, runs);
  };
  return absl::Substitute(R"(process Timer$0() {
  clock x; $5
  state off, on { x <= $1 };
  init off;
  trans$3$4
    on -> off { guard !$2; sync stepped?; $6 },
    on -> off { guard x >= $1; sync due$0!; $6 };
}
)",
                          number, time, runs, starts_from("off"), starts_from("on"), declares,
                          drops);
}

std::string Surroundings(const std::vector<Port>& ports) {
  Words edges;
  for (const Port& port : ports) {
    edges.push_back(
        absl::StrCat("any -> any { sync port", edges.size(), port.is_input ? "!" : "?", "; }"));
  }
  return absl::StrCat("process Surroundings() { state any; init any; trans ",
                      absl::StrJoin(edges, ", "), "; }\n");
}

class Printer {
 public:
  Printer(const steps::Program& program, const Wiring& wiring)
      : program_(program),
        wiring_(wiring),
        ports_(wiring.ports),
        functions_(program, wiring.set_times),
        callers_(program.routines.size()) {
    CountCalls(program.start);
    for (const steps::Routine& routine : program.routines) CountCalls(routine.body);
    for (const steps::Step& step : program.steps) CountCalls(step.body);
  }

  Automata Finish() && {
    Close(Run(program_.start, {{"start"}}), "done");
    const std::string calm = absl::StrCat("(given == 0 && ", Print(program_.idle), ")");
    Close({{"done", {calm}, "stepped!"}}, "rest");
    Close({{"done", {"!" + calm}, "stepped!"}}, "busy");
    for (const steps::Step& step : program_.steps) {
      Close(Run(step.body, Begin(step)), "done");
    }

    std::string text = functions_.declarations();
    absl::StrAppend(&text, "int[0, ", ports_.size(), "] given;\n");
    for (const auto& [routine, shared] : shared_) {
      absl::StrAppend(&text, "int[0, ", shared.calls, "] caller", routine, ";\n");
    }
    for (size_t port = 0; port < ports_.size(); ++port)
      absl::StrAppend(&text, "chan port", port, ";\n");
    text += "broadcast chan stepped;\n";
    std::string others;
    std::string system = "system Charts";
    for (int timer = 0; timer < std::ssize(program_.timers); ++timer) {
      absl::StrAppend(&text, "chan due", timer, ";\n");
      others += TimerProcess(program_, timer, wiring_);
      absl::StrAppend(&system, ", Timer", timer);
    }
    if (wiring_.is_closed && !ports_.empty()) {
      others += Surroundings(ports_);
      system += ", Surroundings";
    }
    absl::SubstituteAndAppend(&text, R"(process Charts() {
  state rest, $0;
  commit $0;
  init start;
  trans
    $1;
}
$2$3;
)",
                              absl::StrJoin(committed_, ", "), absl::StrJoin(edges_, ",\n    "),
                              others, system);
    return {std::move(text), std::move(deeds_)};
  }

 private:
  // A routine with several callers has its locations once, and a variable says where it returns to.
  struct Shared {
    std::string entry;
    std::string exit;
    int calls = 0;
  };

  void CountCalls(const steps::Block& body) {
    steps::ForEachBlock(body, [&](const steps::Block& block) {
      for (const steps::Operation& operation : block) {
        if (operation.kind == steps::Operation::Kind::kCall) ++callers_[operation.index];
      }
    });
  }

  int PortOf(int event, bool is_input) const {
    const auto is_it = [&](const Port& port) {
      return port.event == event && port.is_input == is_input;
    };
    return static_cast<int>(std::ranges::find_if(ports_, is_it) - ports_.begin());
  }

  Arrivals Begin(const steps::Step& step) {
    const std::string condition = Print(step.condition);
    if (step.kind == steps::Step::Kind::kInternal) return {{"busy", {condition}}};
    if (step.kind == steps::Step::Kind::kTimeout) {
      const std::string due = absl::StrCat("due", step.index, "?");
      return {{"rest", {condition}, due, {}, {.timer = step.index}},
              {"busy", {condition}, due, {}, {.timer = step.index}}};
    }

    const int port = PortOf(step.index, /*is_input=*/true);
    if (port == std::ssize(ports_)) {
      return {{"rest", {condition, Print(step.matters)}, "", {}, {.inner_event = step.index}}};
    }

    // Timers that are due may get in between an input and its joining the queues.
    Close({{"rest",
            {condition, Print(wiring_.listens)},
            absl::StrCat("port", port, "?"),
            {absl::StrCat("given = ", port + 1)},
            {.port = port}}},
          "busy");
    const std::string may_join = Print(steps::Any({step.condition, program_.idle}));
    return {{"busy", {absl::StrCat("given == ", port + 1), may_join}, "", {"given = 0"}}};
  }

  std::string NewLocation() {
    return committed_.emplace_back(absl::StrCat("at", committed_.size()));
  }

  void Close(Arrivals arrivals, const std::string& target) {
    for (OpenEdge& edge : arrivals) {
      std::string labels;
      const auto add = [&](const char* label, const std::string& text) {
        if (!text.empty()) absl::StrAppend(&labels, label, " ", text, "; ");
      };
      add("guard", absl::StrJoin(edge.guards, " && "));
      add("sync", edge.sync);
      add("assign", absl::StrJoin(edge.updates, ", "));
      edges_.push_back(absl::StrCat(edge.source, " -> ", target, " { ", labels, "}"));
      deeds_.push_back(std::move(edge.deeds));
    }
  }

  // One edge that has done nothing yet, so that a guard on it sees all that came before.
  OpenEdge Gather(Arrivals arrivals) {
    if (arrivals.size() == 1 && arrivals[0].updates.empty() && arrivals[0].sync.empty()) {
      return std::move(arrivals[0]);
    }
    const std::string location = NewLocation();
    Close(std::move(arrivals), location);
    return {location};
  }

  static void Update(Arrivals& arrivals, const std::string& expression) {
    if (expression.empty()) return;
    for (OpenEdge& edge : arrivals) edge.updates.push_back(expression);
  }

  Arrivals Run(std::span<const steps::Operation> block, Arrivals arrivals) {
    const auto is_plain = [&](const steps::Operation& one) { return functions_.IsPlain(one); };
    while (true) {
      const size_t plain = std::ranges::find_if_not(block, is_plain) - block.begin();
      Update(arrivals, functions_.Run(block.first(plain)));
      if (plain == block.size()) return arrivals;
      arrivals = Run(block[plain], std::move(arrivals));
      block = block.subspan(plain + 1);
    }
  }

  Arrivals Run(const steps::Operation& operation, Arrivals arrivals) {
    using Kind = steps::Operation::Kind;
    switch (operation.kind) {
      case Kind::kNote: {
        const steps::Note& note = program_.notes[operation.index];
        for (OpenEdge& edge : arrivals) edge.deeds.transitions.push_back({note.object, note.index});
        return arrivals;
      }
      case Kind::kOutput:
        return Output(PortOf(operation.index, /*is_input=*/false), std::move(arrivals));
      case Kind::kCall:
        return Call(operation.index, std::move(arrivals));
      case Kind::kWhile: {
        const std::string head = NewLocation();
        const std::string goes_on = Print(operation.value);
        Close(std::move(arrivals), head);
        Close(Run(operation.body, {{head, {goes_on}}}), head);
        return {{head, {"!" + goes_on}}};
      }
      default:
        return Branch(operation, Gather(std::move(arrivals)));
    }
  }

  Arrivals Branch(const steps::Operation& operation, const OpenEdge& from) {
    Arrivals ends;
    const auto follow = [&](const steps::Term& guard, const steps::Block& body) {
      if (steps::IsFalse(guard)) return;
      OpenEdge edge = from;
      edge.guards.push_back(Print(guard));
      std::ranges::move(Run(body, {std::move(edge)}), std::back_inserter(ends));
    };
    std::vector<steps::Term> guards;
    for (const auto& [guard, body] : operation.options) follow(guards.emplace_back(guard), body);
    follow(steps::Not(steps::Any(std::move(guards))), operation.otherwise);
    return ends;
  }

  // The edge ends here, since an output carries the values that variables have after it.
  Arrivals Output(int port, Arrivals arrivals) {
    if (arrivals.size() > 1 || !arrivals[0].sync.empty()) arrivals = {Gather(std::move(arrivals))};
    arrivals[0].sync = absl::StrCat("port", port, "!");
    arrivals[0].deeds.port = port;
    return {Gather(std::move(arrivals))};
  }

  Arrivals Call(int routine, Arrivals arrivals) {
    const steps::Block& body = program_.routines[routine].body;
    if (callers_[routine] == 1 || IsStraight(body)) return Run(body, std::move(arrivals));
    Shared& shared = shared_[routine];
    if (shared.calls++ == 0) {
      shared.entry = NewLocation();
      shared.exit = NewLocation();
      Close(Run(body, {{shared.entry}}), shared.exit);
    }
    const std::string caller = absl::StrCat("caller", routine);
    Update(arrivals, absl::StrCat(caller, " = ", shared.calls));
    Close(std::move(arrivals), shared.entry);
    return {{shared.exit, {absl::StrCat(caller, " == ", shared.calls)}, "", {caller + " = 0"}}};
  }

  // Whether a copy of it is no more than an edge for each output.
  bool IsStraight(const steps::Block& body) const {
    return std::ranges::all_of(body, [&](const steps::Operation& operation) {
      return operation.kind == steps::Operation::Kind::kNote ||
             operation.kind == steps::Operation::Kind::kOutput || functions_.IsPlain(operation);
    });
  }

  const steps::Program& program_;
  const Wiring& wiring_;
  const std::vector<Port>& ports_;
  Functions functions_;
  std::vector<int> callers_;  // By routine.
  std::map<int, Shared> shared_;
  Words committed_ = {"start", "done", "busy"};
  Words edges_;
  std::vector<Deeds> deeds_;
};

}  // namespace

Automata PrintAutomata(const steps::Program& program, const Wiring& wiring) {
  return Printer(program, wiring).Finish();
}

}  // namespace lockstep::statechart::timed
