// What guards and actions do.
#include <algorithm>

#include "tester/models/statechart/core/expressions.h"
#include "tester/models/statechart/simulator/execution.h"

namespace lockstep::statechart::stepping {

// A free guard is drawn only when it is needed, which gives the same outcomes in fewer ways.
int64_t Actor::Value(const Expression& expression, const std::string& place) {
  const std::optional<int64_t> value = Evaluate(expression, [&](const Expression& leaf) -> int64_t {
    if (leaf.kind != Expression::Kind::kFree) return ValueOf(leaf);
    const auto [draw, is_new] = draws_.try_emplace(leaf.number);
    if (is_new) {
      draw->second = execution_.Choose(2) == 0;
      Note(Occurrence::Kind::kAssumed, static_cast<int>(leaf.number), draw->second ? 1 : 0);
    }
    return draw->second ? 1 : 0;
  });
  if (value) return *value;
  Fail(FaultKind::kArithmetic, place, "divides by zero, or gets a value beyond 32 bits");
  return 0;
}

void Actor::Run(const Statement& statement) {
  switch (statement.kind) {
    case Statement::Kind::kAssign:
      return Assign(statement);
    case Statement::Kind::kIf:
      return Run(Value(statement.expression, statement.place) != 0 ? statement.then
                                                                   : statement.otherwise);
    case Statement::Kind::kSend:
    case Statement::Kind::kBroadcast:
      return statement.delay ? Delay(statement) : Send(statement);
    case Statement::Kind::kRaise:
      if (std::ssize(raised_) < kMaxRaised) return raised_.push_back(statement.event);
      return Fail(FaultKind::kEndlessStep, statement.place, "has more than ", kMaxRaised,
                  " raised events waiting");
    case Statement::Kind::kCancel:
      std::erase_if(self_.delayed, [&](const Countdown& send) {
        return chart_.delayed_sends[send.index].label == statement.label;
      });
      return;
    case Statement::Kind::kCreate:
      return Create(statement);
    case Statement::Kind::kMove: {
      const int moved = statement.object == kNone ? object_ : statement.object;
      step_.next.objects[moved].queue = statement.queue;
      return Note(Occurrence::Kind::kMoved, moved, statement.queue);
    }
    case Statement::Kind::kOutput:
      return Note(Occurrence::Kind::kOutput, statement.event);
  }
}

void Actor::Assign(const Statement& statement) {
  const Variable& variable = design_.variables[statement.variable];
  const int64_t value = Value(statement.expression, statement.place);
  if (value < variable.low || value > variable.high) {
    Fail(FaultKind::kOutOfRange, statement.place, "sets '", variable.name, "' to ", value,
         ", outside its range of ", variable.low, " to ", variable.high);
  }
  if (IsStopped()) return;
  (variable.chart == kNone ? step_.next.shared : self_.values)[statement.variable] = value;
}

void Actor::Send(const Statement& statement) {
  int addressee = kNone;
  if (statement.kind == Statement::Kind::kSend)
    addressee = statement.object == kNone ? object_ : statement.object;
  Note(Occurrence::Kind::kSent, statement.event, addressee);
  execution_.Post({statement.event, addressee}, statement.place);
  if (design_.events[statement.event].to_outside) Note(Occurrence::Kind::kOutput, statement.event);
}

void Actor::Delay(const Statement& statement) {
  if (simulator_.options().timed) {
    self_.delayed.push_back({statement.delayed, *statement.delay});
  } else if (std::ranges::count(self_.delayed, statement.delayed, &Countdown::index) <=
             kCountedSends) {
    InsertSorted(self_.delayed, {statement.delayed});
  }
}

void Actor::DoDelayed(int position) {
  const int index = self_.delayed[position].index;
  const bool is_one_of_many =
      !simulator_.options().timed &&
      std::ranges::count(self_.delayed, index, &Countdown::index) > kCountedSends;
  if (!is_one_of_many || execution_.Choose(2) == 0) {
    self_.delayed.erase(self_.delayed.begin() + position);
  }
  Send(chart_.delayed_sends[index]);
}

void Actor::Create(const Statement& statement) {
  for (int object = 0; object < std::ssize(design_.objects); ++object) {
    ObjectState& it = step_.next.objects[object];
    if (design_.objects[object].chart != statement.chart) continue;
    if (it.phase != Lifecycle::kDormant && it.phase != Lifecycle::kFinished) continue;
    it = FreshObject(simulator_, object);
    it.phase = Lifecycle::kCreated;
    return Note(Occurrence::Kind::kCreated, object);
  }
  Fail(FaultKind::kNoObjectLeft, statement.place, "cannot create another '",
       design_.charts[statement.chart].name, "': all its objects run");
}

}  // namespace lockstep::statechart::stepping
