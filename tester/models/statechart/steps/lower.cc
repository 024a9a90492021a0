#include <algorithm>
#include <memory>
#include <utility>

#include "tester/models/statechart/core/semantics.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/steps/program.h"
#include "tester/models/statechart/steps/reactions.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart::steps {
namespace {

// Leaving a region and entering it again would set its cell twice.
void DropDeadStores(Block& block) {
  const auto is_constant = [](const Operation& operation, Operation::Kind kind) {
    return operation.kind == kind && IsConstant(operation.value);
  };
  for (auto store = block.begin(); store != block.end();) {
    const auto next = std::find_if_not(store + 1, block.end(), [&](const Operation& operation) {
      return is_constant(operation, Operation::Kind::kNote);
    });
    const bool is_dead = store->kind == Operation::Kind::kAssign && next != block.end() &&
                         is_constant(*next, Operation::Kind::kAssign) &&
                         next->index == store->index;
    store = is_dead ? block.erase(store) : store + 1;
  }
}

// The steps of a system, as core/semantics.h lists them.
class Lowering {
 public:
  Lowering(const Design& design, std::vector<Hierarchy> hierarchies, const LowerOptions& options)
      : design_(design), builder_(options), layout_(design, std::move(hierarchies), builder_) {
    for (int object = 0; object < objects_; ++object) {
      const bool is_uml = layout_.ChartOf(object).semantics == Chart::Semantics::kUml;
      Reactions& actions = *reactions_.emplace_back(is_uml ? UmlReactions(layout_, object)
                                                           : ScxmlReactions(layout_, object));
      has_work_.push_back(Any({layout_.IsIn(object, Lifecycle::kCreated), actions.HasWork()}));
      starts_.push_back(actions.Tell(Note::Kind::kStart) +
                        actions.Wrap("do", "start", actions.Start()));
      watch_all_ += actions.Wrap("do", "watch", Watch(object, true));
    }
  }

  Program Build() && {
    AddStart();
    for (int object = 0; object < objects_; ++object) AddOwnWork(object);
    for (int queue = 0; queue < std::ssize(design_.queues); ++queue) AddQueue(queue);
    program_.idle = Not(Any(Map(program_.steps, &StepRule::condition)));
    for (int object = 0; object < objects_; ++object) AddTimers(object);
    program_.has_spare_copies = Not(Any(std::move(exhausted_sends_)));
    for (int event = 0; event < std::ssize(design_.events); ++event) {
      if (design_.events[event].from_outside) AddInput(event);
    }
    AddViews();
    for (Routine& routine : program_.routines) ForEachBlock(routine.body, DropDeadStores);
    return std::move(program_);
  }

 private:
  Term IsRunning(int object) const { return layout_.IsIn(object, Lifecycle::kRunning); }
  Term IsTicking(int timer) const { return Read(program_.timers[timer].cell); }

  Block Watch(int object, bool gives_events) {
    Actions& actions = *reactions_[object];
    const ObjectCells& cells = layout_.CellsOf(object);
    Block block;
    for (size_t i = 0; i < cells.holding.size(); ++i) {
      const statechart::Watch& watch = layout_.HierarchyOf(object).watches[i];
      const CheckedTerm value = actions.Guard(watch.condition);
      block += actions.Check(value, layout_.ChartOf(object).vertices[watch.state].place);
      if (gives_events) {
        block += If(
            All({value.term, Not(Read(cells.holding[i])), layout_.IsActive(object, watch.state)}),
            Set(cells.changed[i], 1));
      }
      block += Set(cells.holding[i], value.term);
    }
    return If(IsRunning(object), std::move(block));
  }

  void AddStart() {
    std::vector<Option> acting;
    Block watches;
    for (int object = 0; object < objects_; ++object) {
      if (!design_.objects[object].runs_at_start) continue;
      if (layout_.HierarchyOf(object).start_acts) {
        acting.push_back({Number(1), starts_[object]});
      } else {
        program_.start += starts_[object];
      }
      watches += Watch(object, false);
    }
    program_.start += builder_.InAnyOrder(std::move(acting)) + std::move(watches);
  }

  void AddOwnWork(int object) {
    if (IsFalse(has_work_[object])) return;
    const Term is_created = layout_.IsIn(object, Lifecycle::kCreated);
    Block body = reactions_[object]->Work();
    if (!IsFalse(is_created)) {
      body = If(is_created,
                Set(layout_.CellsOf(object).phase, static_cast<int>(Lifecycle::kRunning)) +
                    starts_[object] + Watch(object, false),
                std::move(body));
    }
    program_.steps.push_back({.about = design_.objects[object].name + " does its own work",
                              .condition = has_work_[object],
                              .body = std::move(body) + watch_all_});
  }

  // The objects react to the message that is given out, which is one of `messages`.
  Block Offer(int queue, const std::vector<int>& messages) {
    std::vector<Option> tasks;
    for (int object = 0; object < objects_; ++object) {
      std::vector<Option> cases;
      std::vector<Term> concerned;
      for (const int message : messages) {
        const auto [event, addressee] = program_.messages[message];
        if (addressee != kNone && addressee != object) continue;
        const Term handles =
            All({addressee == kNone ? layout_.IsServedBy(object, queue) : Number(1),
                 reactions_[object]->Handles(event)});
        if (IsFalse(handles)) continue;
        const Term is_it = messages.size() == 1 ? Number(1) : Is(layout_.message_cell(), message);
        cases.push_back({is_it, reactions_[object]->OnEvent(event)});
        concerned.push_back(All({is_it, handles}));
      }
      if (cases.empty()) continue;

      Block react = cases.size() == 1 ? std::move(cases[0].body) : Switch(std::move(cases));
      // An object that does not run has no state that handles anything.
      tasks.push_back({Any(std::move(concerned)), reactions_[object]->Tell(Note::Kind::kTake) +
                                                      std::move(react) +
                                                      reactions_[object]->AfterEvent()});
    }
    return builder_.InAnyOrder(std::move(tasks));
  }

  Block React(int queue) {
    const std::set<int>& messages = layout_.QueueOf(queue).messages;
    for (int object = 0; object < objects_; ++object) {
      // A macrostep is the same code for every event, and should be there only once.
      if (layout_.ChartOf(object).semantics == Chart::Semantics::kScxml &&
          layout_.CellsOf(object).queues.contains(queue)) {
        return Offer(queue, {messages.begin(), messages.end()});
      }
    }
    std::vector<Option> options;
    for (const int message : messages) {
      Option option{Is(layout_.message_cell(), message), Offer(queue, {message})};
      if (const auto same = std::ranges::find(options, option.body, &Option::body);
          same != options.end()) {
        same->guard = Any({same->guard, option.guard});
      } else {
        options.push_back(std::move(option));
      }
    }
    return Switch(std::move(options));
  }

  void AddQueue(int queue) {
    const QueueCells& cells = layout_.QueueOf(queue);
    if (cells.messages.empty()) return;
    const int cell = layout_.message_cell();

    // An addressee that has moved away can still be busy.
    const auto must_wait = [&](int message) {
      const int addressee = program_.messages[message].object;
      const bool moves = addressee != kNone && layout_.CellsOf(addressee).queue != kNone;
      return moves ? has_work_[addressee] : Number(0);
    };
    std::vector<Term> ready;
    Block take;
    if (cells.fifo == kNone) {
      std::vector<Option> options;
      for (const auto& [message, has] : cells.has) {
        options.push_back(
            {All({Read(has), Not(must_wait(message))}), Set(has, 0) + Set(cell, message)});
      }
      ready.push_back(Any(Map(options, &Option::guard)));
      take = Choose(std::move(options));
      if (cells.count != kNone) take += CountDown(cells.count);
    } else if (cells.front == kNone) {
      ready.push_back(Less(Number(0), Length(cells.fifo)));
      take = Pop(cells.fifo, cell);
    } else {
      ready.push_back(Not(Is(cells.front, 0)));
      for (const int message : cells.messages) {
        ready.push_back(Not(All({Is(cells.front, message), must_wait(message)})));
      }
      take = Set(cell, Read(cells.front)) + If(Less(Number(0), Length(cells.fifo)),
                                               Pop(cells.fifo, cells.front), Set(cells.front, 0));
    }
    for (int object = 0; object < objects_; ++object) {
      ready.push_back(Not(All({layout_.IsServedBy(object, queue), has_work_[object]})));
    }
    take += builder_.Tell({Note::Kind::kGiveOut, kNone, queue}, Read(cell));
    program_.steps.push_back(
        {.about = "the queue '" + design_.queues[queue].name + "' gives out an event",
         .condition = All(std::move(ready)),
         .body = std::move(take) + React(queue) + Set(cell, 0) + watch_all_});
  }

  // Whether a timer of the object runs that has to expire before `timer`.
  Term HasSooner(int object, int timer) const {
    const std::vector<StateTimer>& timers = layout_.HierarchyOf(object).timers;
    const StateTimer& own = timers[timer];
    std::vector<Term> running;
    for (size_t i = 0; i < timers.size(); ++i) {
      const StateTimer& other = timers[i];
      const bool began_no_later =
          other.state == own.state || IsInside(layout_.ChartOf(object), own.state, other.state);
      if (began_no_later && !own.is_absolute && !other.is_absolute && other.time < own.time) {
        running.push_back(IsTicking(layout_.CellsOf(object).timers[i]));
      }
    }
    return Any(std::move(running));
  }

  void AddTimers(int object) {
    Actions& actions = *reactions_[object];
    const ObjectCells& cells = layout_.CellsOf(object);
    const auto add = [&](int timer, Term may_expire, const Block& body) {
      program_.steps.push_back(
          {.kind = StepRule::Kind::kTimeout,
           .index = timer,
           .about = design_.objects[object].name + ": " + program_.timers[timer].about,
           .condition = All({IsTicking(timer), Not(has_work_[object]), std::move(may_expire)}),
           .body = actions.Tell(Note::Kind::kTimeout, timer) +
                   Do(Operation::Kind::kStopTimer, timer) + body});
    };
    for (int i = 0; i < std::ssize(cells.timers); ++i) {
      add(cells.timers[i], builder_.options.order_timers ? Not(HasSooner(object, i)) : Number(1),
          reactions_[object]->OnTimer(i) + watch_all_);
    }
    for (const Statement& send : layout_.ChartOf(object).delayed_sends) {
      const std::vector<int>& copies = cells.delayed[send.delayed];
      for (const int timer : copies) {
        Block body;
        if (const int more = program_.timers[timer].more; more != kNone) {
          body = If(Read(more),
                    Do(Operation::Kind::kStartTimer, timer) +
                        Choose({{Number(1), CountDown(more)}, {Is(more, kCountedSends), {}}}));
        }
        add(timer, Number(1), std::move(body) + actions.Send(send));
      }
      exhausted_sends_.push_back(All(Map(copies, [&](int timer) { return IsTicking(timer); })));
    }
  }

  void AddInput(int event) {
    const int message = layout_.MessageOf(event, kNone);
    std::vector<Term> room;
    Block body;
    for (int queue = 0; queue < std::ssize(design_.queues); ++queue) {
      room.push_back(layout_.HasRoom(queue, message));
      body += layout_.Post(queue, message, kNone, design_.queues[queue].place);
    }
    const Term fires = Any(Map(reactions_, [&](const auto& it) { return it->MayFire(event); }));
    const Term keeps = Any(Map(reactions_, [&](const auto& it) { return it->Keeps(event); }));
    room.push_back(Not(Any(Map(reactions_, [&](const auto& it) { return it->Refuses(event); }))));
    reactions_to_inputs_.push_back(All({fires, room.back()}));
    program_.steps.push_back({.kind = StepRule::Kind::kInput,
                              .index = event,
                              .about = "the outside sends " + design_.events[event].name,
                              .condition = All(std::move(room)),
                              .body = std::move(body),
                              .matters = Any({fires, keeps})});
  }

  // Each region rests in a valid end state or a final one, and not all in a final one.
  Term MayRest(int object, const std::vector<int>& regions) const {
    const auto rests_in = [&](int state) {
      const Vertex& vertex = layout_.ChartOf(object).vertices[state];
      const bool is_end = vertex.valid_end || vertex.kind == Vertex::Kind::kFinal;
      return All(
          {layout_.IsActive(object, state), is_end ? Number(1) : MayRest(object, vertex.regions)});
    };
    std::vector<Term> each = {Not(layout_.IsFinal(object, regions))};
    for (const int region : regions) {
      each.push_back(Any(Map(layout_.HierarchyOf(object).automata[region].states, rests_in)));
    }
    return All(std::move(each));
  }

  void AddViews() {
    for (int object = 0; object < objects_; ++object) {
      const Chart& chart = layout_.ChartOf(object);
      ObjectView& view = program_.objects.emplace_back();
      for (int vertex = 0; vertex < std::ssize(chart.vertices); ++vertex) {
        view.active.push_back(layout_.IsActive(object, vertex));
      }
      view.variables = layout_.CellsOf(object).variables;
      view.watches = Map(layout_.HierarchyOf(object).watches, &statechart::Watch::text);
      view.running = IsRunning(object);
      view.may_end = Any({Not(view.running), MayRest(object, chart.top)});
    }
    std::vector<Term> stuck = {Not(All(Map(program_.objects, &ObjectView::may_end))),
                               Not(Any(reactions_to_inputs_))};
    for (const Timer& timer : program_.timers) stuck.push_back(Not(Read(timer.cell)));
    program_.stuck = All(std::move(stuck));
  }

  const Design& design_;
  const int objects_ = static_cast<int>(design_.objects.size());
  ProgramBuilder builder_;
  Program& program_ = builder_.program;
  Layout layout_;
  Block watch_all_;
  std::vector<Term> reactions_to_inputs_;
  std::vector<Term> exhausted_sends_;

  // For each object.
  std::vector<std::unique_ptr<Reactions>> reactions_;
  std::vector<Term> has_work_;
  std::vector<Block> starts_;
};

}  // namespace

absl::StatusOr<Program> Lower(const Design& design, const LowerOptions& options) {
  ASSIGN_OR_RETURN(std::vector<Hierarchy> hierarchies, BuildHierarchies(design));
  return Lowering(design, std::move(hierarchies), options).Build();
}

}  // namespace lockstep::statechart::steps
