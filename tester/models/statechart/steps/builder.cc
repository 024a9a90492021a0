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

int ProgramBuilder::AddCell(Cell cell) { return Append(program_.cells, std::move(cell)); }

int ProgramBuilder::AddBit(const std::string& prefix, const std::string& words, std::string about) {
  return AddCell({.name = Name(prefix, words), .about = std::move(about)});
}

int ProgramBuilder::AddScratch(const std::string& prefix, const std::string& words, int64_t high) {
  return AddCell({.name = Name(prefix, words), .high = high, .scratch = true});
}

int ProgramBuilder::AddFifo(const std::string& words, std::string about, int size, int like) {
  return Append(program_.fifos, {Name("queue", words), std::move(about), size, like});
}

Block ProgramBuilder::Wrap(const std::string& prefix, const std::string& words, Block body) {
  size_t size = 0;
  ForEachBlock(body, [&](const Block& block) {
    for (const Operation& operation : block) size += operation.kind != Operation::Kind::kNote;
  });
  if (size <= 1) return body;
  Footprint footprint;
  Trace(body, footprint);
  routine_footprints_.push_back(std::move(footprint));
  return Do(Operation::Kind::kCall,
            Append(program_.routines, {Name(prefix, words), std::move(body)}));
}

Block ProgramBuilder::Tell(const Note& note, Term value) {
  const auto [known, is_new] = notes_.try_emplace({note.kind, note.object, note.index, note.other});
  if (is_new) known->second = Append(program_.notes, note);
  return Do(Operation::Kind::kNote, known->second, std::move(value));
}

Block ProgramBuilder::Fail(FaultSite::Kind kind, const std::string& place,
                           const std::string& about) {
  const auto [known, is_new] = faults_.try_emplace({place, about});
  if (is_new) known->second = Append(program_.faults, {kind, place, about});
  return Do(Operation::Kind::kFault, known->second);
}

void ProgramBuilder::Trace(const Term& term, Footprint& footprint) const {
  if (term.kind == Term::Kind::kCell) footprint.reads.insert(static_cast<int>(term.number));
  if (term.kind == Term::Kind::kLength) footprint.reads.insert(FifoKey(term.number));
  for (const Term& operand : term.operands) Trace(operand, footprint);
}

void ProgramBuilder::Trace(const Block& block, Footprint& footprint) const {
  using Kind = Operation::Kind;
  ForEachBlock(block, [&](const Block& inner) {
    for (const Operation& operation : inner) {
      const Kind kind = operation.kind;
      const int index = operation.index;
      Trace(operation.value, footprint);
      for (const Option& option : operation.options) Trace(option.guard, footprint);
      if (kind == Kind::kAssign || kind == Kind::kPop) {
        const int cell = kind == Kind::kPop ? operation.target : index;
        if (!program_.cells[cell].scratch) footprint.writes.insert(cell);
      }
      if (kind == Kind::kPush || kind == Kind::kPop) footprint.writes.insert(FifoKey(index));
      if (kind == Kind::kStartTimer || kind == Kind::kStopTimer) {
        footprint.writes.insert(program_.timers[index].cell);
      }
      if (kind == Kind::kOutput) footprint.writes.insert(kOutside);
      if (kind == Kind::kCall) {
        const Footprint& called = routine_footprints_[index];
        footprint.reads.insert(called.reads.begin(), called.reads.end());
        footprint.writes.insert(called.writes.begin(), called.writes.end());
      }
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
    std::vector<Term> waiting;
    std::vector<Option> options;
    for (const int task : group) {
      const int bit = AddScratch("todo", std::to_string(program_.cells.size()));
      block += Set(bit, std::move(tasks[task].guard));
      waiting.push_back(Read(bit));
      options.push_back({Read(bit), Set(bit, 0) + std::move(tasks[task].body)});
    }
    block += While(Any(std::move(waiting)), Choose(std::move(options)));
  }
  return block;
}

}  // namespace lockstep::statechart::steps
