#include "tester/models/statechart/timed/automata.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/steps/build.h"
#include "tester/models/statechart/timed/outline.h"

namespace lockstep::statechart::timed {
namespace {

using model::Direction;
using Meaning = model::Outline::Meaning;

// The first locations of the first process. At kBusy it has work left, or an input to take in.
enum : int { kRest, kStart, kDone, kBusy };

struct Sync {
  Direction direction = Direction::kInternal;
  int channel = kNone;
};

// An edge whose target is not known yet, so that more can be added to it.
struct OpenEdge {
  int source = 0;
  Terms guards;
  Sync sync;
  Terms updates;
  Meaning meaning;
};

// All the ways by which control gets to some point of the program.
using Arrivals = std::vector<OpenEdge>;

class Network {
 public:
  Network(const Design& design, const steps::Program& program, const Wiring& wiring,
          Functions& functions, model::Builder& builder)
      : design_(design),
        program_(program),
        wiring_(wiring),
        functions_(functions),
        builder_(builder),
        given_(functions.AddHidden("given", 0, std::ssize(wiring.ports))),
        stepped_(builder.AddChannel({.name = "(stepped)", .broadcast = true})) {
    FindSharedRoutines();
    for (size_t timer = 0; timer < program.timers.size(); ++timer) {
      due_.push_back(builder.AddChannel({absl::StrCat("(due", timer, ")")}));
    }
  }

  std::vector<Meaning> Build() && {
    AddCharts();
    for (int timer = 0; timer < std::ssize(due_) && builder_.ok(); ++timer) AddTimer(timer);
    if (wiring_.is_closed && !wiring_.ports.empty()) AddSurroundings();
    return std::move(meanings_);
  }

 private:
  // A routine with several callers has its locations once, and a variable says where it returns to.
  struct Shared {
    int caller = kNone;
    int entry = kNone;
    int exit = kNone;
    int calls = 0;
  };

  void FindSharedRoutines() {
    std::map<int, int> callers;
    const auto count = [&](const steps::Operation& operation) {
      if (operation.kind == steps::Operation::Kind::kCall) ++callers[operation.index];
    };
    ForEachBody(program_, [&](const steps::Block& body) { ForEachOperation(body, count); });
    for (const auto& [routine, calls] : callers) {
      if (calls == 1 || IsStraight(program_.routines[routine].body)) continue;
      shared_[routine].caller = functions_.AddHidden(absl::StrCat("caller", routine), 0, calls);
    }
  }

  // Whether a copy of it is no more than an edge for each output.
  bool IsStraight(const steps::Block& body) const {
    return std::ranges::all_of(body, [&](const steps::Operation& operation) {
      return operation.kind == steps::Operation::Kind::kNote ||
             operation.kind == steps::Operation::Kind::kOutput || functions_.IsPlain(operation);
    });
  }

  void AddEdge(OpenEdge edge, int target) {
    model::EdgeTerms code = {.guard =
                                 functions_.Make(model::Term::Kind::kAnd, std::move(edge.guards))};
    if (edge.sync.channel != kNone) code.channel = terms_.Constant(edge.sync.channel);
    if (!edge.updates.empty()) {
      code.update = functions_.Make(model::Term::Kind::kSequence, std::move(edge.updates));
    }
    builder_.AddEdge({.source = edge.source, .target = target, .direction = edge.sync.direction},
                     code);
  }

  void AddCharts() {
    builder_.AddProcess({"Charts", "Charts"});
    builder_.AddLocation({"rest"});
    for (const char* name : {"start", "done", "busy"}) {
      builder_.AddLocation({name, model::Location::Kind::kCommitted});
    }
    Close(Run(program_.start, {{.source = kStart}}), kDone);
    const model::Term* idle = functions_.Holds(program_.idle);
    const model::Term* calm =
        functions_.Make(model::Term::Kind::kAnd, {functions_.Is(given_, 0), idle});
    Close({{kDone, {calm}, {Direction::kSend, stepped_}}}, kRest);
    Close({{kDone, {terms_.Not(calm)}, {Direction::kSend, stepped_}}}, kBusy);
    for (const steps::Step& step : program_.steps) Close(Run(step.body, Begin(step)), kDone);
    builder_.FinishProcess(kStart);
  }

  // A timer whose length is set has its own copy of that, since its invariant must hold until it
  // has heard of a restart.
  void AddTimer(int number) {
    const steps::Timer& timer = program_.timers[number];
    const std::string name = absl::StrCat("Timer", number);
    const int process = builder_.AddProcess({name, name});
    const model::Term* x = terms_.Constant(builder_.AddClock({TimerName(design_, timer), process}));
    const model::Term* zero = terms_.Constant(0);
    const Functions::Restart restart = functions_.restart(number);
    const model::Term* time = functions_.Number(timer.time / wiring_.unit);
    const model::Term* next_time = time;
    Terms starts = {functions_.Set(restart.flag, 0)};
    Terms misses = {starts[0], functions_.Set(timer.cell, 0)};
    Terms stops;
    if (const SetTime& set = wiring_.set_times[number]; set.cell != kNone) {
      const int64_t scale = set.unit / wiring_.unit;
      const int length = functions_.AddHidden(name + ".length", 0, set.longest * scale);
      time = functions_.Load(length);
      next_time = terms_.Binary(model::Op::kMultiply, {}, functions_.Load(restart.length),
                                functions_.Number(scale));
      misses.push_back(functions_.Set(restart.length, 0));
      starts.insert(starts.end(), {functions_.Store(length, next_time), misses.back()});
      stops.push_back(functions_.Set(length, 0));
    }
    if (!timer.absolute) starts.push_back(functions_.Make(model::Term::Kind::kReset, {x, zero}));

    const auto has_come = [&](const model::Term* when) {
      return terms_.Constrain({}, zero, x, terms_.Negate({}, when), /*strict=*/false);
    };
    const int off = builder_.AddLocation({"off"});
    const int on = builder_.AddLocation({"on"}, terms_.Constrain({}, x, zero, time, false));
    const Sync hears = {Direction::kReceive, stepped_};
    const model::Term* restarts = terms_.Truth(functions_.Load(restart.flag));
    for (const int source : {off, on}) {
      if (timer.absolute) {
        const model::Term* is_ahead = terms_.Constrain({}, x, zero, next_time, /*strict=*/true);
        AddEdge({source, {restarts, is_ahead}, hears, starts}, on);
        AddEdge({source, {restarts, has_come(next_time)}, hears, misses}, off);
      } else {
        AddEdge({source, {restarts}, hears, starts}, on);
      }
    }
    AddEdge({on, {functions_.Is(timer.cell, 0)}, hears, stops}, off);
    AddEdge({on, {has_come(time)}, {Direction::kSend, due_[number]}, stops}, off);
    builder_.FinishProcess(off);
  }

  void AddSurroundings() {
    builder_.AddProcess({"Surroundings", "Surroundings"});
    const int any = builder_.AddLocation({"any"});
    for (int channel = 0; const Port& port : wiring_.ports) {
      AddEdge({any, {}, {port.is_input ? Direction::kSend : Direction::kReceive, channel++}}, any);
    }
    builder_.FinishProcess(any);
  }

  int PortOf(int event, bool is_input) const {
    const auto is_it = [&](const Port& port) {
      return port.event == event && port.is_input == is_input;
    };
    return static_cast<int>(std::ranges::find_if(wiring_.ports, is_it) - wiring_.ports.begin());
  }

  Arrivals Begin(const steps::Step& step) {
    const model::Term* condition = functions_.Holds(step.condition);
    if (step.kind == steps::Step::Kind::kInternal) return {{kBusy, {condition}}};
    if (step.kind == steps::Step::Kind::kTimeout) {
      const Sync due = {Direction::kReceive, due_[step.index]};
      const std::string name = TimerName(design_, program_.timers[step.index]);
      const Meaning meaning = {.event = "timeout " + name};
      return {{kRest, {condition}, due, {}, meaning}, {kBusy, {condition}, due, {}, meaning}};
    }

    const int port = PortOf(step.index, /*is_input=*/true);
    if (port == std::ssize(wiring_.ports)) {
      return {{.source = kRest,
               .guards = {condition, functions_.Holds(step.matters)},
               .meaning = {.event = text::OneLine(design_.events[step.index].name)}}};
    }

    // Timers that are due may get in between an input and its joining the queues.
    Close({{kRest,
            {condition, functions_.Holds(wiring_.listens)},
            {Direction::kReceive, port},
            {functions_.Set(given_, port + 1)},
            {.event = "input " + builder_.model.channels[port].name}}},
          kBusy);
    const model::Term* may_join = functions_.Holds(steps::Any({step.condition, program_.idle}));
    return {{.source = kBusy,
             .guards = {functions_.Is(given_, port + 1), may_join},
             .updates = {functions_.Set(given_, 0)}}};
  }

  int NewLocation() {
    const size_t committed = builder_.model.processes.back().locations.size() - 1;
    return builder_.AddLocation({absl::StrCat("at", committed), model::Location::Kind::kCommitted});
  }

  void Close(Arrivals arrivals, int target) {
    for (OpenEdge& edge : arrivals) {
      meanings_.push_back(std::move(edge.meaning));
      AddEdge(std::move(edge), target);
    }
  }

  // One edge that has done nothing yet, so that a guard on it sees all that came before.
  OpenEdge Gather(Arrivals arrivals) {
    if (arrivals.size() == 1 && arrivals[0].updates.empty() && arrivals[0].sync.channel == kNone) {
      return std::move(arrivals[0]);
    }
    const int location = NewLocation();
    Close(std::move(arrivals), location);
    return {location};
  }

  static void Update(Arrivals& arrivals, const model::Term* update) {
    if (update == nullptr) return;
    for (OpenEdge& edge : arrivals) edge.updates.push_back(update);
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
        for (OpenEdge& edge : arrivals)
          edge.meaning.transitions.push_back({note.object, note.index});
        return arrivals;
      }
      case Kind::kOutput:
        return Output(PortOf(operation.index, /*is_input=*/false), std::move(arrivals));
      case Kind::kCall:
        return Call(operation.index, std::move(arrivals));
      case Kind::kWhile: {
        const int head = NewLocation();
        const model::Term* goes_on = functions_.Holds(operation.options[0].guard);
        Close(std::move(arrivals), head);
        Close(Run(operation.options[0].body, {{head, {goes_on}}}), head);
        return {{head, {terms_.Not(goes_on)}}};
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
      edge.guards.push_back(functions_.Holds(guard));
      std::ranges::move(Run(body, {std::move(edge)}), std::back_inserter(ends));
    };
    for (const auto& [guard, body] : operation.options) follow(guard, body);
    follow(Not(Any(Map(operation.options, &steps::Option::guard))), operation.otherwise);
    return ends;
  }

  // The edge ends here, since an output carries the values that variables have after it.
  Arrivals Output(int port, Arrivals arrivals) {
    if (arrivals.size() > 1 || arrivals[0].sync.channel != kNone) {
      arrivals = {Gather(std::move(arrivals))};
    }
    arrivals[0].sync = {Direction::kSend, port};
    std::string& event = arrivals[0].meaning.event;
    if (event.empty()) event = "output " + builder_.model.channels[port].name;
    return {Gather(std::move(arrivals))};
  }

  Arrivals Call(int routine, Arrivals arrivals) {
    const steps::Block& body = program_.routines[routine].body;
    if (!shared_.contains(routine)) return Run(body, std::move(arrivals));
    Shared& shared = shared_[routine];
    if (shared.calls++ == 0) {
      shared.entry = NewLocation();
      shared.exit = NewLocation();
      Close(Run(body, {{.source = shared.entry}}), shared.exit);
    }
    Update(arrivals, functions_.Set(shared.caller, shared.calls));
    Close(std::move(arrivals), shared.entry);
    return {{.source = shared.exit,
             .guards = {functions_.Is(shared.caller, shared.calls)},
             .updates = {functions_.Set(shared.caller, 0)}}};
  }

  const Design& design_;
  const steps::Program& program_;
  const Wiring& wiring_;
  Functions& functions_;
  model::Builder& builder_;
  model::Terms& terms_ = builder_.terms;
  int given_;             // The variable that holds an input's port plus 1, until it is queued.
  int stepped_;           // The channel on which the timers hear of the end of each step.
  std::vector<int> due_;  // Each timer's channel.
  std::map<int, Shared> shared_;  // By routine.
  std::vector<Meaning> meanings_;
};

}  // namespace

std::vector<Meaning> AddAutomata(const Design& design, const steps::Program& program,
                                 const Wiring& wiring, Functions& functions,
                                 model::Builder& builder) {
  return Network(design, program, wiring, functions, builder).Build();
}

const model::Term* IsBetweenSteps(model::Builder& builder) {
  return builder.terms.Make(model::Term::Kind::kOr, {},
                            {builder.IsAt(0, kRest), builder.IsAt(0, kBusy)});
}

}  // namespace lockstep::statechart::timed
