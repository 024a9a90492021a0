#include "tester/models/statechart/steps/builder.h"

#include <algorithm>
#include <utility>

namespace lockstep::statechart::steps {
namespace {

constexpr int kOutside = -1;

int FifoKey(int64_t fifo) { return static_cast<int>(-2 - fifo); }

bool Meet(const std::set<int>& one, const std::set<int>& other) {
  return std::ranges::any_of(one, [&](int key) { return other.contains(key); });
}

}  // namespace

Block ProgramBuilder::Wrap(const std::string& prefix, const std::string& words, Block body) {
  size_t size = 0;
  ForEachOperation(body, [&](const Operation& it) { size += it.kind != Operation::Kind::kNote; });
  if (size <= 1) return body;
  Trace(body, routine_footprints_.emplace_back());
  return Do(Operation::Kind::kCall,
            Append(program.routines, {Name(prefix, words), std::move(body)}));
}

Block ProgramBuilder::Tell(const Note& note, Term value) {
  const auto [known, is_new] = notes_.try_emplace({note.kind, note.object, note.index, note.other});
  if (is_new) known->second = Append(program.notes, note);
  return Do(Operation::Kind::kNote, known->second, std::move(value));
}

Block ProgramBuilder::Fail(FaultSite::Kind kind, const std::string& place,
                           const std::string& about) {
  const auto [known, is_new] = faults_.try_emplace({place, about});
  if (is_new) known->second = Append(program.faults, {kind, place, about});
  return Do(Operation::Kind::kFault, known->second);
}

void ProgramBuilder::Trace(const Term& term, Footprint& footprint) {
  if (term.kind == Term::Kind::kCell) footprint.reads.insert(static_cast<int>(term.number));
  if (term.kind == Term::Kind::kLength) footprint.reads.insert(FifoKey(term.number));
  for (const Term& operand : term.operands) Trace(operand, footprint);
}

void ProgramBuilder::Trace(const Block& block, Footprint& footprint) const {
  using Kind = Operation::Kind;
  ForEachOperation(block, [&](const Operation& operation) {
    const Kind kind = operation.kind;
    const int index = operation.index;
    Trace(operation.value, footprint);
    for (const Option& option : operation.options) Trace(option.guard, footprint);
    if (kind == Kind::kAssign || kind == Kind::kPop) {
      const int cell = kind == Kind::kPop ? operation.target : index;
      if (!program.cells[cell].scratch) footprint.writes.insert(cell);
    }
    if (kind == Kind::kPush || kind == Kind::kPop) footprint.writes.insert(FifoKey(index));
    if (kind == Kind::kStartTimer || kind == Kind::kStopTimer) {
      footprint.writes.insert(program.timers[index].cell);
    }
    if (kind == Kind::kOutput) footprint.writes.insert(kOutside);
    if (kind == Kind::kCall) {
      const Footprint& called = routine_footprints_[index];
      footprint.reads.insert(called.reads.begin(), called.reads.end());
      footprint.writes.insert(called.writes.begin(), called.writes.end());
    }
  });
}

std::vector<std::vector<int>> ProgramBuilder::Separate(
    const std::vector<Option>& tasks, const std::function<bool(int, int)>& linked) {
  std::vector<Footprint> footprints(tasks.size());
  for (size_t i = 0; i < tasks.size(); ++i) {
    Trace(tasks[i].guard, footprints[i]);
    Trace(tasks[i].body, footprints[i]);
  }
  const auto affects = [&](int one, int other) {
    const std::set<int>& writes = footprints[one].writes;
    return Meet(writes, footprints[other].reads) || Meet(writes, footprints[other].writes) ||
           (linked && linked(one, other));
  };
  std::vector<std::vector<int>> groups;
  std::vector<bool> placed(tasks.size());
  for (int first = 0; first < std::ssize(tasks); ++first) {
    if (placed[first]) continue;
    std::vector<int>& group = groups.emplace_back(1, first);
    for (size_t i = 0; i < group.size(); ++i) {
      for (int other = first + 1; other < std::ssize(tasks); ++other) {
        if (placed[other] || !(affects(group[i], other) || affects(other, group[i]))) continue;
        placed[other] = true;
        group.push_back(other);
      }
    }
    std::ranges::sort(group);
  }
  return groups;
}

Block ProgramBuilder::InAnyOrder(std::vector<Option> tasks) {
  std::erase_if(tasks, [](const Option& task) { return IsFalse(task.guard) || task.body.empty(); });
  Block block;
  for (const std::vector<int>& group : Separate(tasks)) {
    if (group.size() == 1) {
      block += If(std::move(tasks[group[0]].guard), std::move(tasks[group[0]].body));
      continue;
    }
    std::vector<Option> options;
    for (const int task : group) {
      const int bit = AddCell("todo", std::to_string(program.cells.size()), {.scratch = true});
      block += Set(bit, std::move(tasks[task].guard));
      options.push_back({Read(bit), Set(bit, 0) + std::move(tasks[task].body)});
    }
    block += WhileAnyIsOpen(std::move(options));
  }
  return block;
}

}  // namespace lockstep::statechart::steps
