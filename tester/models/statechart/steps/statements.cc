// The half of Actions that is about guards and statements.
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/steps/actions.h"

namespace lockstep::statechart::steps {
namespace {

void CollectFreeGuards(const Expression& expression, std::set<int>& found) {
  if (expression.kind == Expression::Kind::kFree) found.insert(static_cast<int>(expression.number));
  for (const Expression& operand : expression.operands) CollectFreeGuards(operand, found);
}

}  // namespace

std::set<int> FreeGuardsOf(const std::optional<Expression>& expression) {
  std::set<int> found;
  if (expression) CollectFreeGuards(*expression, found);
  return found;
}

int Actions::FreeCell(int free_guard, Draws draws) {
  const auto [known, is_new] = free_cells_.try_emplace({free_guard, draws});
  if (is_new) {
    const std::string& text = design_.free_guards[free_guard].text;
    known->second = Scratch("guess", text);
    builder_.program.cells[known->second].about = "the free guard [" + text + "]";
  }
  return known->second;
}

Block Actions::Draw(const Needs& needs, Draws draws) {
  Block block;
  for (const auto& [free_guard, when] : needs) {
    const int cell = FreeCell(free_guard, draws);
    block += If(Any(when), Choose({{Number(1), Set(cell, 1)}, {Number(1), Set(cell, 0)}}) +
                               Tell(Note::Kind::kAssume, free_guard, kNone, Read(cell)));
  }
  return block;
}

Block Actions::Forget(const Needs& needs, Draws draws) {
  Block block;
  for (const auto& [free_guard, when] : needs) block += Set(FreeCell(free_guard, draws), 0);
  return block;
}

CheckedTerm Actions::Leaf(const Expression& leaf, Draws draws) {
  const int number = static_cast<int>(leaf.number);
  if (leaf.kind == Expression::Kind::kFree) return {Read(FreeCell(number, draws))};
  if (leaf.kind == Expression::Kind::kIn) {
    return {layout_.IsActive(leaf.object == kNone ? object_ : leaf.object, number)};
  }
  const Variable& variable = design_.variables[number];
  return {Read(cells_.variables[number]), variable.low, variable.high};
}

CheckedTerm Actions::Guard(const std::optional<Expression>& guard, Draws draws) {
  if (!guard) return {Number(1)};
  CheckedTerm value = ValueOf(*guard, [&](const Expression& leaf) { return Leaf(leaf, draws); });
  return {.term = Truth(value), .undefined = std::move(value.undefined)};
}

Term Actions::MayHold(const std::optional<Expression>& guard) {
  constexpr size_t kMostTried = 8;
  const std::set<int> free_guards = FreeGuardsOf(guard);
  if (!guard || free_guards.size() > kMostTried) return Number(1);
  std::vector<Term> ways;
  for (int draw = 0; draw < 1 << free_guards.size(); ++draw) {
    const CheckedTerm value = ValueOf(*guard, [&](const Expression& leaf) -> CheckedTerm {
      if (leaf.kind != Expression::Kind::kFree) return Leaf(leaf, Draws::kTransitions);
      const auto found = free_guards.find(static_cast<int>(leaf.number));
      return {Number(draw >> std::distance(free_guards.begin(), found) & 1)};
    });
    ways.push_back(Any({value.undefined, Truth(value)}));
  }
  return Any(std::move(ways));
}

Block Actions::Check(const CheckedTerm& value, const std::string& place) const {
  if (IsFalse(value.undefined)) return {};
  return If(value.undefined, Fail(FaultSite::Kind::kRange, place,
                                  "divides by zero, or has a result beyond 32 bits"));
}

Block Actions::Run(const std::vector<Statement>& statements) {
  Block block;
  for (const Statement& statement : statements) block += Run(statement);
  return block;
}

Block Actions::Run(const Statement& statement) {
  const int event = statement.event;
  Block block;
  switch (statement.kind) {
    case Statement::Kind::kAssign:
      return Assign(statement);
    case Statement::Kind::kIf: {
      const CheckedTerm test = Guard(statement.expression, Draws::kChoices);
      block = Check(test, statement.place);
      Block then = Run(statement.then);
      return std::move(block) + If(test.term, std::move(then), Run(statement.otherwise));
    }
    case Statement::Kind::kSend:
      return statement.delay ? Delay(statement) : Send(statement);
    case Statement::Kind::kBroadcast:
      block = Tell(Note::Kind::kSend, event);
      for (int queue = 0; queue < std::ssize(design_.queues); ++queue) {
        block += layout_.Post(queue, layout_.MessageOf(event, kNone), object_, statement.place);
      }
      return design_.events[event].to_outside ? std::move(block) + Output(event) : block;
    case Statement::Kind::kRaise:
      return Tell(Note::Kind::kRaise, event) +
             If(Less(Length(cells_.raised), Number(kMaxRaised)),
                Do(Operation::Kind::kPush, cells_.raised, Number(event + 1)),
                Fail(FaultSite::Kind::kStuckStep, statement.place, "has more than ", kMaxRaised,
                     " raised events waiting"));
    case Statement::Kind::kCancel:
      for (const Statement& send : chart_.delayed_sends) {
        if (send.label == statement.label) block += Cancel(cells_.delayed[send.delayed]);
      }
      return block;
    case Statement::Kind::kCreate:
      return Create(statement);
    case Statement::Kind::kMove: {
      const int moved = statement.object == kNone ? object_ : statement.object;
      const int cell = layout_.CellsOf(moved).queue;
      block = Tell(Note::Kind::kMove, statement.queue, moved);
      return cell == kNone ? block : std::move(block) + Set(cell, statement.queue);
    }
    case Statement::Kind::kOutput:
      return Tell(Note::Kind::kOutput, event) + Output(event);
  }
  return block;
}

// Nothing sees an output where time is not modelled, so its order does not matter there.
Block Actions::Output(int event) const {
  return builder_.options.timed ? Do(Operation::Kind::kOutput, event) : Block();
}

Block Actions::Assign(const Statement& statement) {
  const Variable& variable = design_.variables[statement.variable];
  const int cell = cells_.variables[statement.variable];
  const CheckedTerm value = ValueOf(
      statement.expression, [&](const Expression& leaf) { return Leaf(leaf, Draws::kChoices); });
  const Term outside =
      Any({value.low < variable.low ? Less(value.term, Number(variable.low)) : Number(0),
           value.high > variable.high ? Less(Number(variable.high), value.term) : Number(0)});
  Block block = Check(value, statement.place);
  block += Tell(Note::Kind::kAssign, statement.variable, kNone, value.term);
  if (IsFalse(outside)) return std::move(block) + Set(cell, value.term);
  return std::move(block) +
         If(outside,
            Fail(FaultSite::Kind::kRange, statement.place, "takes '", variable.name,
                 "' out of its range, ", variable.low, " to ", variable.high),
            Set(cell, value.term));
}

Block Actions::Send(const Statement& send) {
  const int addressee = send.object == kNone ? object_ : send.object;
  const int message = layout_.MessageOf(send.event, addressee);
  std::vector<Option> homes;
  for (const int queue : layout_.CellsOf(addressee).queues) {
    homes.push_back(
        {layout_.IsServedBy(addressee, queue), layout_.Post(queue, message, object_, send.place)});
  }
  Block block = Tell(Note::Kind::kSend, send.event, addressee) + Switch(std::move(homes));
  if (design_.events[send.event].to_outside) block += Output(send.event);
  return block;
}

Block Actions::Delay(const Statement& send) {
  const std::vector<int>& copies = cells_.delayed[send.delayed];
  const int more = builder_.program.timers[copies[0]].more;
  Block block = more != kNone
                    ? If(Not(Is(more, kCountedSends)), CountUp(more))
                    : builder_.Fail(FaultSite::Kind::kLimit, send.place,
                                    absl::StrCat("more than ", copies.size(), " delayed sends of '",
                                                 design_.events[send.event].name, "' are pending"));
  for (const int timer : std::views::reverse(copies)) {
    block = If(Read(builder_.program.timers[timer].cell), std::move(block),
               Do(Operation::Kind::kStartTimer, timer));
  }
  if (more != kNone) block += Tell(Note::Kind::kStartClock, copies[0]);
  return block;
}

Block Actions::Cancel(const std::vector<int>& copies) const {
  const int more = builder_.program.timers[copies[0]].more;
  Block block = more == kNone ? Block() : Set(more, 0);
  for (const int timer : copies) block += Do(Operation::Kind::kStopTimer, timer);
  return block;
}

Block Actions::Create(const Statement& statement) {
  Block block = Fail(FaultSite::Kind::kOverflow, statement.place, "creates a '",
                     design_.charts[statement.chart].name, "', and there is none left");
  for (int object = static_cast<int>(design_.objects.size()) - 1; object >= 0; --object) {
    const ObjectCells& cells = layout_.CellsOf(object);
    if (design_.objects[object].chart != statement.chart || cells.phase == kNone) continue;
    Block create = Tell(Note::Kind::kCreate, kNone, object) +
                   Set(cells.phase, static_cast<int>(Lifecycle::kCreated));
    if (cells.queue != kNone) create += Set(cells.queue, design_.objects[object].queue);
    for (size_t i = 0; i < design_.variables.size(); ++i) {
      if (design_.variables[i].chart != statement.chart) continue;
      create += Set(cells.variables[i], design_.variables[i].initial);
    }
    for (const int region : layout_.ChartOf(object).top) create += Set(cells.regions[region], 0);
    block = If(Any({layout_.IsIn(object, Lifecycle::kDormant),
                    layout_.IsIn(object, Lifecycle::kFinished)}),
               std::move(create), std::move(block));
  }
  return block;
}

}  // namespace lockstep::statechart::steps
