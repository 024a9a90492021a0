#include "tester/models/statechart/steps/layout.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/core/tree.h"

namespace lockstep::statechart::steps {
namespace {

bool CanFinish(const Chart& chart) {
  const auto has_final = [&](int region) {
    return std::ranges::any_of(chart.regions[region].vertices, [&](int vertex) {
      return chart.vertices[vertex].kind == Vertex::Kind::kFinal;
    });
  };
  return std::ranges::all_of(chart.top, has_final) || HasTerminate(chart);
}

}  // namespace

Layout::Layout(const Design& design, std::vector<Hierarchy> hierarchies, ProgramBuilder& builder)
    : design_(design),
      hierarchies_(std::move(hierarchies)),
      builder_(builder),
      objects_(design.objects.size()),
      queues_(design.queues.size()) {
  builder_.program.messages.emplace_back();
  message_cell_ = builder_.AddCell(
      "the", "message", {.scratch = true, .value_names = {builder_.Name("msg", "none")}});
  for (int event = 0; event < std::ssize(design_.events); ++event) {
    if (design_.events[event].from_outside) AddMessage(event, kNone);
  }
  for (int object = 0; object < std::ssize(objects_); ++object) {
    objects_[object].queues.insert(design_.objects[object].queue);
    ForEachStatementOf(ChartOf(object), [&](const Statement& it) {
      const int target = it.object == kNone ? object : it.object;
      if (it.kind == Statement::Kind::kSend) AddMessage(it.event, target);
      if (it.kind == Statement::Kind::kBroadcast) AddMessage(it.event, kNone);
      if (it.kind == Statement::Kind::kCreate) created_charts_.insert(it.chart);
      if (it.kind == Statement::Kind::kMove) objects_[target].queues.insert(it.queue);
    });
  }
  for (const Variable& variable : design.variables) {
    shared_.push_back(variable.chart == kNone ? AddVariable(variable, variable.name) : kNone);
  }
  for (int object = 0; object < std::ssize(objects_); ++object) AddObject(object);
  for (int queue = 0; queue < std::ssize(queues_); ++queue) AddQueue(queue);
}

void Layout::AddMessage(int event, int addressee) {
  Program& program = builder_.program;
  const int message = static_cast<int>(program.messages.size());
  if (!messages_.try_emplace({event, addressee}, message).second) return;
  program.messages.push_back({event, addressee});
  Cell& cell = program.cells[message_cell_];
  cell.high = message;
  cell.value_names.push_back(builder_.Name(
      "msg", design_.events[event].name +
                 (addressee == kNone ? "" : " to " + design_.objects[addressee].name)));
}

int Layout::AddVariable(const Variable& variable, const std::string& words) {
  const std::string about = absl::StrCat(variable.low, " to ", variable.high);
  return builder_.AddCell("var", words, {"", about, variable.low, variable.high, variable.initial});
}

void Layout::AddObject(int object) {
  const Object& declared = design_.objects[object];
  const Hierarchy& hierarchy = HierarchyOf(object);
  ObjectCells& cells = objects_[object];
  if (!declared.runs_at_start || CanFinish(ChartOf(object))) {
    Cell phase{.high = static_cast<int>(Lifecycle::kFinished),
               .initial = static_cast<int>(declared.runs_at_start ? Lifecycle::kRunning
                                                                  : Lifecycle::kDormant)};
    for (const char* name : {"dormant", "created", "running", "finished"}) {
      phase.value_names.push_back(builder_.Name("is", Words(object, name)));
    }
    cells.phase = builder_.AddCell("phase", declared.name, std::move(phase));
  }
  if (cells.queues.size() > 1) {
    cells.queue = builder_.AddCell("home", declared.name,
                                   {.about = "the queue that serves " + declared.name,
                                    .high = std::ssize(queues_) - 1,
                                    .initial = declared.queue});
  }
  cells.variables = shared_;
  for (size_t i = 0; i < shared_.size(); ++i) {
    const Variable& variable = design_.variables[i];
    if (variable.chart != declared.chart) continue;
    cells.variables[i] = AddVariable(variable, Words(object, variable.name));
  }
  AddRegions(object);
  for (int state = 0; state < std::ssize(hierarchy.states); ++state) {
    if (!hierarchy.states[state].awaits_completion) continue;
    const std::string& label = ChartOf(object).vertices[state].label;
    cells.completed[state] = builder_.AddCell("done", Words(object, label),
                                              {.about = "the completion event of " + label});
  }
  for (const Watch& watch : hierarchy.watches) {
    cells.holding.push_back(
        builder_.AddCell("held", Words(object, watch.text), {.about = watch.text}));
    cells.changed.push_back(builder_.AddCell("changed", Words(object, watch.text)));
  }
  AddEventLists(object);
  AddTimers(object);
}

void Layout::AddRegions(int object) {
  const Chart& chart = ChartOf(object);
  const Hierarchy& hierarchy = HierarchyOf(object);
  std::vector<std::string> words;
  for (size_t i = 0; i < chart.regions.size(); ++i) {
    const Region& region = chart.regions[i];
    const bool is_top = region.state == kNone;
    words.push_back(is_top ? design_.objects[object].name
                           : Words(object, chart.vertices[region.state].label));
    if ((is_top ? chart.top : chart.vertices[region.state].regions).size() > 1) {
      words[i] += " " + region.name;
    }
    Cell cell{.high = std::ssize(hierarchy.automata[i].states),
              .value_names = {builder_.Name("outside", words[i])}};
    for (const int state : hierarchy.automata[i].states) {
      cell.value_names.push_back(
          builder_.Name("state", Words(object, chart.vertices[state].label)));
    }
    objects_[object].regions.push_back(builder_.AddCell("region", words[i], std::move(cell)));
  }
  for (const Memory& memory : hierarchy.memories) {
    const Cell like = builder_.program.cells[objects_[object].regions[memory.region]];
    objects_[object].memories.push_back(builder_.AddCell("history", words[memory.region], like));
  }
}

void Layout::AddEventLists(int object) {
  const Object& declared = design_.objects[object];
  ObjectCells& cells = objects_[object];
  const int size = design_.queues[declared.queue].size;
  for (const StateFacts& state : HierarchyOf(object).states) {
    for (const int event : state.defers) {
      if (cells.deferred_counts.contains(event)) continue;
      cells.deferred_counts[event] =
          builder_.AddCell("deferred", Words(object, design_.events[event].name), {.high = size});
    }
  }
  if (cells.deferred_counts.empty() && ChartOf(object).semantics == Chart::Semantics::kUml) return;

  Cell cell = {.high = std::ssize(design_.events),
               .scratch = true,
               .value_names = {builder_.Name("event", Words(object, "none"))}};
  for (const Event& event : design_.events) {
    cell.value_names.push_back(builder_.Name("event", Words(object, event.name)));
  }
  cells.event = builder_.AddCell("the", Words(object, "event"), std::move(cell));
  if (!cells.deferred_counts.empty()) {
    cells.deferred = builder_.AddFifo(Words(object, "deferred"), "", size, cells.event);
  }
  ForEachStatementOf(ChartOf(object), [&](const Statement& statement) {
    if (statement.kind != Statement::Kind::kRaise || cells.raised != kNone) return;
    cells.raised = builder_.AddFifo(Words(object, "raised"), "", kMaxRaised, cells.event);
  });
}

void Layout::AddTimers(int object) {
  const Chart& chart = ChartOf(object);
  std::vector<Timer>& timers = builder_.program.timers;
  const auto add = [&](const std::string& words, const std::string& label, const std::string& about,
                       vclock::Duration time, bool absolute) {
    return Append(timers, {builder_.Name("timer", Words(object, words)), about,
                           text::OneLine(design_.objects[object].name + "." + label), object,
                           builder_.AddCell("ticking", Words(object, words)), time, absolute});
  };
  for (const StateTimer& it : HierarchyOf(object).timers) {
    const std::string label = chart.vertices[it.state].label + "." + it.text;
    objects_[object].timers.push_back(add(label, label, it.text, it.time, it.is_absolute));
  }
  const bool timed = builder_.options.timed;
  for (const Statement& send : chart.delayed_sends) {
    const std::string& name = design_.events[send.event].name;
    const std::string about = "the delay of " + name + " is over";
    std::vector<int>& copies = objects_[object].delayed.emplace_back(timed ? kDelayedCopies : 1);
    for (int& timer : copies) timer = add(name, "delay(" + name + ")", about, *send.delay, false);
    if (timed) continue;
    timers.back().more = builder_.AddCell("more", Words(object, name), {.high = kCountedSends});
  }
}

void Layout::AddQueue(int queue) {
  const Queue& declared = design_.queues[queue];
  QueueCells& cells = queues_[queue];
  for (const auto& [key, message] : messages_) {
    const auto [event, addressee] = key;
    if (addressee == kNone || objects_[addressee].queues.contains(queue))
      cells.messages.insert(message);
  }
  if (cells.messages.empty()) return;
  Cell entry = builder_.program.cells[message_cell_];
  if (declared.policy == Queue::Policy::kSet) {
    for (const int message : cells.messages) {
      cells.has[message] =
          builder_.AddCell("has", declared.name + " " + entry.value_names[message]);
    }
    if (declared.size < std::ssize(cells.messages)) {
      cells.count = builder_.AddCell("count", declared.name, {.high = declared.size});
    }
    return;
  }
  cells.fifo = builder_.AddFifo(declared.name, "", declared.size, message_cell_);
  if (std::ranges::any_of(objects_, [&](const ObjectCells& object) {
        return object.queue != kNone && object.queues.contains(queue);
      })) {
    entry.scratch = false;
    cells.front = builder_.AddCell("front", declared.name, std::move(entry));
  }
}

std::string Layout::Words(int object, const std::string& words) const {
  return objects_.size() == 1 ? words : design_.objects[object].name + " " + words;
}

int Layout::Code(int object, int state) const {
  if (state == kNone) return 0;
  const int region = ChartOf(object).vertices[state].region;
  const std::vector<int>& states = HierarchyOf(object).automata[region].states;
  return static_cast<int>(std::ranges::find(states, state) - states.begin()) + 1;
}

Term Layout::IsActive(int object, int vertex) const {
  const Vertex& state = ChartOf(object).vertices[vertex];
  if (!IsState(state)) return Number(0);
  return Is(objects_[object].regions[state.region], Code(object, vertex));
}

Term Layout::IsFinal(int object, const std::vector<int>& regions) const {
  const auto rests_in = [&](int state) {
    const bool is_final = ChartOf(object).vertices[state].kind == Vertex::Kind::kFinal;
    return is_final ? IsActive(object, state) : Number(0);
  };
  const std::vector<Automaton>& automata = HierarchyOf(object).automata;
  return All(Map(regions, [&](int region) { return Any(Map(automata[region].states, rests_in)); }));
}

Term Layout::IsIn(int object, Lifecycle phase) const {
  const int cell = objects_[object].phase;
  if (cell == kNone) return Number(phase == Lifecycle::kRunning);
  if (phase == Lifecycle::kCreated && !created_charts_.contains(design_.objects[object].chart)) {
    return Number(0);
  }
  return Is(cell, static_cast<int>(phase));
}

Term Layout::IsServedBy(int object, int queue) const {
  const ObjectCells& cells = objects_[object];
  if (!cells.queues.contains(queue)) return Number(0);
  return cells.queue == kNone ? Number(1) : Is(cells.queue, queue);
}

Term Layout::HasRoom(int queue, int message) const {
  const QueueCells& cells = queues_[queue];
  const int size = design_.queues[queue].size;
  if (cells.front != kNone) {
    return Any({Is(cells.front, 0), Less(Length(cells.fifo), Number(size - 1))});
  }
  if (cells.fifo != kNone) return Less(Length(cells.fifo), Number(size));
  if (cells.count == kNone) return Number(1);
  return Any({Read(cells.has.at(message)), Less(Read(cells.count), Number(size))});
}

Block Layout::Post(int queue, int message, int sender, const std::string& place) const {
  const QueueCells& cells = queues_[queue];
  const Queue& declared = design_.queues[queue];
  Block add = builder_.Tell({Note::Kind::kPost, sender, queue}, Number(message));
  if (cells.fifo != kNone) {
    Block push = Do(Operation::Kind::kPush, cells.fifo, Number(message));
    add += cells.front == kNone ? push : If(Is(cells.front, 0), Set(cells.front, message), push);
  } else {
    add += Set(cells.has.at(message), 1);
    if (cells.count != kNone) add += CountUp(cells.count);
    add = If(Not(Read(cells.has.at(message))), std::move(add));
  }
  if (IsTrue(HasRoom(queue, message)) || (sender == kNone && !builder_.options.timed)) return add;
  const int event = builder_.program.messages[message].event;
  return If(HasRoom(queue, message), std::move(add),
            builder_.Fail(FaultSite::Kind::kOverflow, place,
                          absl::StrCat("the queue '", declared.name, "', of size ", declared.size,
                                       ", has no room for '", design_.events[event].name, "'")));
}

}  // namespace lockstep::statechart::steps
