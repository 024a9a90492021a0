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

class Network : Functions {
 public:
  Network(const Design& design, const steps::Program& program, const Wiring& wiring,
          model::Builder& builder)
      : Functions(builder, program, wiring.set_times, VariableNames(design, program)),
        design_(design),
        wiring_(wiring) {}

  void Build(model::Outline& outline) && {
    FindSharedRoutines();
    for (size_t timer = 0; timer < program_.timers.size(); ++timer) {
      due_.push_back(builder_.AddChannel({absl::StrCat("(due", timer, ")")}));
    }
    AddCharts();
    for (int timer = 0; timer < std::ssize(due_) && builder_.ok(); ++timer) AddTimer(timer);
    if (wiring_.options.is_closed && !wiring_.ports.empty()) AddSurroundings();
    for (const auto& [query, goal] : wiring_.goals) SetGoal(builder_.model.queries[query], goal);
    outline.meanings = std::move(meanings_);
    for (const steps::ObjectView& object : program_.objects) {
      outline.active.push_back(Map(object.active, [&](const steps::Term& is_active) {
        return builder_.Compile(IsFalse(is_active) ? nullptr : Holds(is_active));
      }));
    }
    outline.listens = builder_.Compile(Holds(listens_));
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
      shared_[routine].caller = AddHidden(absl::StrCat("caller", routine), 0, calls);
    }
  }

  // Whether a copy of it is no more than an edge for each output.
  bool IsStraight(const steps::Block& body) const {
    return std::ranges::all_of(body, [&](const steps::Operation& operation) {
      return operation.kind == steps::Operation::Kind::kNote ||
             operation.kind == steps::Operation::Kind::kOutput || IsPlain(operation);
    });
  }

  void AddEdge(OpenEdge edge, int target) {
    model::EdgeTerms code = {.guard = Make(TermKind::kAnd, std::move(edge.guards))};
    if (edge.sync.channel != kNone) code.channel = terms_.Constant(edge.sync.channel);
    if (!edge.updates.empty()) code.update = Make(TermKind::kSequence, std::move(edge.updates));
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
    const model::Term* calm = Make(TermKind::kAnd, {Is(given_, 0), Holds(program_.idle)});
    Close({{kDone, {calm}, {Direction::kSend, stepped_}}}, kRest);
    Close({{kDone, {terms_.Not(calm)}, {Direction::kSend, stepped_}}}, kBusy);
    for (const steps::StepRule& step : program_.steps) Close(Run(step.body, Begin(step)), kDone);
    builder_.FinishProcess(kStart);
  }

  // A timer whose length is set has its own copy of that, since its invariant must hold until it
  // has heard of a restart.
  void AddTimer(int number) {
    const steps::Timer& timer = program_.timers[number];
    const std::string name = absl::StrCat("Timer", number);
    const int process = builder_.AddProcess({name, name});
    const model::Term* x = terms_.Constant(builder_.AddClock({timer.label, process}));
    const model::Term* zero = terms_.Constant(0);
    const Restart restart = restarts_[number];
    const model::Term* time = Number(timer.time / wiring_.unit);
    const model::Term* next_time = time;
    Terms starts = {Set(restart.flag, 0)};
    Terms misses = {starts[0], Set(timer.cell, 0)};
    Terms stops;
    if (const SetTime& set = wiring_.set_times[number]; set.cell != kNone) {
      const int64_t scale = set.unit / wiring_.unit;
      const int length = AddHidden(name + ".length", 0, set.longest * scale);
      time = Load(length);
      next_time = terms_.Binary(model::Op::kMultiply, {}, Load(restart.length), Number(scale));
      misses.push_back(Set(restart.length, 0));
      starts.insert(starts.end(), {Store(length, next_time), misses.back()});
      stops.push_back(Set(length, 0));
    }
    if (!timer.absolute) starts.push_back(Make(TermKind::kReset, {x, zero}));

    const auto has_come = [&](const model::Term* when) {
      return terms_.Constrain({}, zero, x, terms_.Negate({}, when), /*strict=*/false);
    };
    const int off = builder_.AddLocation({"off"});
    const int on = builder_.AddLocation({"on"}, terms_.Constrain({}, x, zero, time, false));
    const Sync hears = {Direction::kReceive, stepped_};
    const model::Term* restarts = terms_.Truth(Load(restart.flag));
    for (const int source : {off, on}) {
      if (timer.absolute) {
        const model::Term* is_ahead = terms_.Constrain({}, x, zero, next_time, /*strict=*/true);
        AddEdge({source, {restarts, is_ahead}, hears, starts}, on);
        AddEdge({source, {restarts, has_come(next_time)}, hears, misses}, off);
      } else {
        AddEdge({source, {restarts}, hears, starts}, on);
      }
    }
    AddEdge({on, {Is(timer.cell, 0)}, hears, stops}, off);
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

  void SetGoal(model::Query& query, const steps::Term& goal) {
    const model::Term* holds = Holds(goal);
    if (wiring_.options.queries_see_inside_steps) return builder_.SetGoal(query, holds);
    const model::Term* is_between_steps =
        Make(TermKind::kOr, {builder_.IsAt(0, kRest), builder_.IsAt(0, kBusy)});
    builder_.SetGoal(query, Make(TermKind::kAnd, {is_between_steps, holds}));
  }

  int PortOf(int event, bool is_input) const {
    const auto is_it = [&](const Port& port) {
      return port.event == event && port.is_input == is_input;
    };
    return static_cast<int>(std::ranges::find_if(wiring_.ports, is_it) - wiring_.ports.begin());
  }

  Arrivals Begin(const steps::StepRule& step) {
    const model::Term* condition = Holds(step.condition);
    if (step.kind == steps::StepRule::Kind::kInternal) return {{kBusy, {condition}}};
    if (step.kind == steps::StepRule::Kind::kTimeout) {
      const Sync due = {Direction::kReceive, due_[step.index]};
      const Meaning meaning = {.event = "timeout " + program_.timers[step.index].label};
      return {{kRest, {condition}, due, {}, meaning}, {kBusy, {condition}, due, {}, meaning}};
    }

    const int port = PortOf(step.index, /*is_input=*/true);
    if (port == std::ssize(wiring_.ports)) {
      return {{.source = kRest,
               .guards = {condition, Holds(step.matters)},
               .meaning = {.event = text::OneLine(design_.events[step.index].name)}}};
    }

    // Timers that are due may get in between an input and its joining the queues.
    Close({{kRest,
            {condition, Holds(listens_)},
            {Direction::kReceive, port},
            {Set(given_, port + 1)},
            {.event = "input " + builder_.model.channels[port].name}}},
          kBusy);
    const model::Term* may_join = Holds(steps::Any({step.condition, program_.idle}));
    return {
        {.source = kBusy, .guards = {Is(given_, port + 1), may_join}, .updates = {Set(given_, 0)}}};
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
    const auto is_plain = [&](const steps::Operation& one) { return IsPlain(one); };
    while (true) {
      const size_t plain = std::ranges::find_if_not(block, is_plain) - block.begin();
      Update(arrivals, Functions::Run(block.first(plain)));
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
        const model::Term* goes_on = Holds(operation.options[0].guard);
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
      edge.guards.push_back(Holds(guard));
      Extend(ends, Run(body, {std::move(edge)}));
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
    Update(arrivals, Set(shared.caller, shared.calls));
    Close(std::move(arrivals), shared.entry);
    return {{.source = shared.exit,
             .guards = {Is(shared.caller, shared.calls)},
             .updates = {Set(shared.caller, 0)}}};
  }

  const Design& design_;
  const Wiring& wiring_;

  // An input comes only while this holds.
  const steps::Term listens_ =
      wiring_.options.spares_delayed_sends ? program_.has_spare_copies : steps::Number(1);

  // The variable that holds an input's port plus 1, until it is queued.
  const int given_ = AddHidden("given", 0, std::ssize(wiring_.ports));

  // The channel on which the timers hear of the end of each step.
  const int stepped_ = builder_.AddChannel({.name = "(stepped)", .broadcast = true});

  std::vector<int> due_;          // Each timer's channel.
  std::map<int, Shared> shared_;  // By routine.
  std::vector<Meaning> meanings_;
};

}  // namespace

void AddAutomata(const Design& design, const steps::Program& program, const Wiring& wiring,
                 model::Builder& builder, model::Outline& outline) {
  Network(design, program, wiring, builder).Build(outline);
}

}  // namespace lockstep::statechart::timed
