#include "tester/models/statechart/verify/closed_program.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/steps/build.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart::verify {
namespace {

using steps::All;
using steps::Any;
using steps::Atom;
using steps::Block;
using steps::FaultSite;
using steps::Formula;
using steps::If;
using steps::Is;
using steps::Not;
using steps::Read;
using steps::Set;
using steps::Term;

Formula Always(Formula it) { return Make(Formula::Kind::kAlways, {std::move(it)}); }
Formula Eventually(Formula it) { return Make(Formula::Kind::kEventually, {std::move(it)}); }

absl::Status InQuestion(const char* flag, const std::string& text, const absl::Status& why) {
  return Invalid(flag, " ", Excerpt(text), ": ", why.message());
}

// The names of the cells that this adds have no underscore, or a prefix that Lower() never uses.
class ClaimBuilder {
 public:
  ClaimBuilder(const Design& design, const Checklist& checklist, steps::Program program)
      : design_(design), closed_{checklist, std::move(program)} {}

  absl::StatusOr<ClosedProgram> Build() && {
    closed_.design_cells = program_.cells.size();
    closed_.started = AddCell({"started", "the objects have started"});
    program_.after = Set(closed_.started, 1);
    AddMissedTimes();
    NoteClocks();
    AddSurroundings();
    AddSoundness();
    AddProgress();
    AddAccept();
    for (const std::string& text : checklist_.reach) {
      steps::NamedStates named;
      const absl::StatusOr<Term> wanted = ParseCombination(text, design_, program_, named);
      if (!wanted.ok()) return InQuestion("--reach", text, wanted.status());
      AddPlain(Check::Kind::kReach, Numbered("reach", Check::Kind::kReach), "reach " + text,
               Ever(*wanted, named));
    }
    for (const std::string& text : checklist_.ltl) {
      steps::NamedStates named;
      const absl::StatusOr<Formula> formula = ParseFormula(text, design_, program_, named);
      if (!formula.ok()) return InQuestion("--ltl", text, formula.status());
      AddLtl(text, *formula, named);
    }
    return std::move(closed_);
  }

 private:
  using enum steps::Operation::Kind;
  using Note = steps::Note::Kind;

  bool Wants(Check::Kind kind) const { return !checklist_.skipped.contains(kind); }

  std::string Numbered(const char* stem, Check::Kind kind) const {
    return absl::StrCat(stem, "_", std::ranges::count(closed_.claims, kind, &NeverClaim::kind) + 1);
  }

  int AddCell(steps::Cell cell) { return Append(program_.cells, std::move(cell)); }

  // A cell that tells after each step whether `term` holds.
  int AddFlag(const std::string& name, const std::string& about, Term term, Block then = {}) {
    const int cell = AddCell({name, about});
    program_.after += If(std::move(term), std::move(then) + Set(cell, 1), Set(cell, 0));
    return cell;
  }

  Block Tell(Note kind, int index) {
    return Do(kNote, Append(program_.notes, {.kind = kind, .index = index}));
  }

  Block MarkOfNextClaim() { return Tell(Note::kMark, static_cast<int>(closed_.claims.size())); }

  // For timing.h.
  void NoteClocks() {
    Precede(program_, kStopTimer, [&](int timer) { return Tell(Note::kStopClock, timer); });
    Precede(program_, kStartTimer, [&](int timer) {
      return program_.timers[timer].more == kNone ? Tell(Note::kStartClock, timer) : Block();
    });
  }

  // The timer of an at(...) does not start once its time has come, which it may have after any
  // wait.
  void AddMissedTimes() {
    if (std::ranges::none_of(program_.timers, &steps::Timer::absolute)) return;
    const int waited = AddCell({"waited", "time may have passed"});
    std::map<int, int> past;  // By timer.
    for (steps::StepRule& step : program_.steps) {
      if (step.kind == steps::StepRule::Kind::kInternal) continue;
      Block first = Set(waited, 1);
      if (step.kind == steps::StepRule::Kind::kTimeout && program_.timers[step.index].absolute) {
        const steps::Timer& timer = program_.timers[step.index];
        past[step.index] =
            AddCell({.name = "past_" + timer.name, .initial = timer.time.count() == 0});
        first += Set(past[step.index], 1);
      }
      step.body = std::move(first) + std::move(step.body);
    }
    Rewrite(program_, kStartTimer, [&](int timer, Block start) {
      if (!past.contains(timer)) return start;
      return If(Not(Read(past[timer])),
                steps::Choose({{steps::Number(1), std::move(start)},
                               {Read(waited), Tell(Note::kMissClock, timer)}}));
    });
  }

  // An input that nothing handles is left out. It would only let every run go on without progress.
  void AddSurroundings() {
    idle_ = AddFlag("idle", "nothing is left to do but wait", program_.idle);
    for (steps::StepRule& step : program_.steps) {
      if (step.kind == steps::StepRule::Kind::kInternal) continue;
      const bool must_matter = step.kind == steps::StepRule::Kind::kInput && !checklist_.eager;
      step.condition = All({Read(checklist_.eager ? closed_.started : idle_), step.condition,
                            must_matter ? step.matters : steps::Number(1)});
    }
    if (!checklist_.eager && design_.queues.size() == 1) DeliverInputsAtOnce();
  }

  // Nothing can come between an input and its leaving the only queue. With both in one step, SPIN
  // does not store each idle state once more for every input.
  void DeliverInputsAtOnce() {
    std::vector<steps::Option> inputs;
    const auto is_input = [](const steps::StepRule& it) {
      return it.kind == steps::StepRule::Kind::kInput;
    };
    for (steps::StepRule& step : program_.steps) {
      if (is_input(step)) inputs.push_back({step.condition, std::move(step.body)});
    }
    if (std::erase_if(program_.steps, is_input) == 0) return;
    steps::StepRule& queue =
        *std::ranges::find(program_.steps.rbegin(), program_.steps.rend(),
                           steps::StepRule::Kind::kInternal, &steps::StepRule::kind);
    queue.about += ", which in an idle system is a new input";
    queue.condition = Any({queue.condition, Any(Map(inputs, &steps::Option::guard))});
    queue.body = steps::Choose(std::move(inputs)) + std::move(queue.body);
  }

  void AddPlain(Check::Kind kind, const std::string& name, const std::string& about, Term bad) {
    const int flag = AddFlag(kind == Check::Kind::kDeadlock ? "deadlock" : "found_" + name, "",
                             std::move(bad), MarkOfNextClaim());
    closed_.claims.push_back({kind, name, about, Always(Atom(Not(Read(flag))))});
  }

  void AddSoundness() {
    fault_ =
        AddCell({.name = "fault",
                 .about = "why the run has stopped",
                 .high = 3,
                 .value_names = {"fault_none", "fault_overflow", "fault_range", "fault_stuck"}});
    const auto code_of = [](FaultSite::Kind kind) { return static_cast<int>(kind) + 1; };
    Precede(program_, kFault, [&](int i) { return Set(fault_, code_of(program_.faults[i].kind)); });
    Term well = Not(Read(fault_));
    if (Wants(Check::Kind::kDeadlock)) {
      AddPlain(Check::Kind::kDeadlock, "no_deadlock", "no deadlock",
               All({Read(idle_), program_.stuck}));
      well = All({std::move(well), closed_.claims.back().formula.operands[0].atom});
    }
    closed_.sound = {.name = "sound", .formula = Always(Atom(std::move(well)))};
    const auto add = [&](Check::Kind kind, FaultSite::Kind fault, const char* name,
                         const char* about) {
      NeverClaim claim{kind, name, about, Always(Atom(Not(Is(fault_, code_of(fault)))))};
      for (int i = 0; i < std::ssize(program_.faults); ++i) {
        if (program_.faults[i].kind == fault) claim.faults.push_back(i);
      }
      if (!claim.faults.empty() || kind == Check::Kind::kOverflow) {
        closed_.claims.push_back(std::move(claim));
      }
    };
    add(Check::Kind::kOverflow, FaultSite::Kind::kOverflow, "no_overflow", "no overflow");
    add(Check::Kind::kRange, FaultSite::Kind::kRange, "in_range", "values stay in range");
    add(Check::Kind::kSteps, FaultSite::Kind::kStuckStep, "steps_end", "every step ends");
  }

  // Whether each state with this mark is active.
  std::vector<Term> Marked(bool Vertex::* mark) const {
    std::vector<Term> states;
    for (size_t object = 0; object < design_.objects.size(); ++object) {
      const Chart& chart = design_.ChartOf(object);
      for (size_t i = 0; i < chart.vertices.size(); ++i) {
        if (chart.vertices[i].*mark) states.push_back(program_.objects[object].active[i]);
      }
    }
    return states;
  }

  // A cell that a step sets if it enters a state with this mark, even one that it leaves again.
  int AddEntered(const std::string& name, bool Vertex::* mark) {
    const char* about = "this step has entered a state with that mark";
    const int entered = AddCell({.name = "entered" + name, .about = about, .scratch = true});
    Precede(program_, kNote, [&](int index) {
      const steps::Note& note = program_.notes[index];
      if (note.kind != Note::kEnter) return Block();
      return design_.ChartOf(note.object).vertices[note.index].*mark ? Set(entered, 1) : Block();
    });
    return entered;
  }

  void AddProgress() {
    if (!Wants(Check::Kind::kProgress) || Marked(&Vertex::progress).empty()) return;
    const int entered = AddEntered("Progress", &Vertex::progress);
    const Term goes_on = Any(Map(program_.steps, &steps::StepRule::condition));
    AddTemporal(Check::Kind::kProgress, "makes_progress", "progress",
                Always(Eventually(Atom(Any({Read(entered), Not(goes_on)})))));
    program_.after += Set(entered, 0);
  }

  void AddAccept() {
    const std::vector<Term> states = Marked(&Vertex::accept);
    if (!Wants(Check::Kind::kAccept) || states.empty()) return;
    const int entered = AddEntered("Accept", &Vertex::accept);
    AddTemporal(Check::Kind::kAccept, "no_accept_cycle", "no accept cycle",
                Eventually(Always(Atom(Not(Any({Read(entered), Any(states)}))))));
    program_.after += Set(entered, 0);
  }

  // Whether the condition holds between steps, or has held in a transient state.
  Term Ever(const Term& condition, const steps::NamedStates& named) {
    return Any({condition, steps::HeldInPassing(program_, named, condition)});
  }

  void AddLtl(const std::string& text, const Formula& formula, const steps::NamedStates& named) {
    const std::string name = Numbered("ltl", Check::Kind::kLtl);
    if (formula.kind == Formula::Kind::kAlways && formula.operands[0].operands.empty()) {
      AddPlain(Check::Kind::kLtl, name, "ltl " + text, Ever(Not(formula.operands[0].atom), named));
    } else {
      const Term passed = steps::HeldInPassing(program_, named, steps::Number(1));
      program_.after += If(passed, MarkOfNextClaim());
      AddTemporal(Check::Kind::kLtl, name, "ltl " + text, formula);
    }
  }

  // Every atom holds after a fault, so a run that is cut short breaks only what it had broken.
  void ReplaceAtoms(Formula& formula, const std::string& name, std::vector<Term>& atoms,
                    size_t first_cell) {
    for (Formula& operand : formula.operands) ReplaceAtoms(operand, name, atoms, first_cell);
    if (formula.kind != Formula::Kind::kAtom) return;
    const bool is_negated = formula.atom.kind == Term::Kind::kNot;
    const Term term = is_negated ? Not(formula.atom) : formula.atom;
    const size_t position = std::ranges::find(atoms, term) - atoms.begin();
    if (position == atoms.size()) {
      atoms.push_back(term);
      AddFlag(absl::StrCat("atom_", name, "_", position + 1), "", term);
    }
    const Term flag = Read(static_cast<int>(first_cell + position));
    formula.atom = Any({is_negated ? Not(flag) : flag, Read(fault_)});
  }

  void AddTemporal(Check::Kind kind, const std::string& name, const std::string& about,
                   Formula formula) {
    std::vector<Term> atoms;
    ReplaceAtoms(formula, name, atoms, program_.cells.size());
    const bool is_safety = IsSafety(formula);

    // The formula speaks of the run from the end of the start on.
    const Term started = Read(closed_.started);
    formula = Make(Formula::Kind::kRelease,
                   {Atom(started), Make(Formula::Kind::kOr, {Atom(Not(started)), formula})});
    if (!is_safety && AddFairness()) {
      const Formula unfair = Eventually(Always(Atom(Not(Any({Read(fair_), Read(fault_)})))));
      formula = Make(Formula::Kind::kOr, {unfair, formula});
    }
    closed_.claims.push_back({kind, name, about, std::move(formula), /*is_plain=*/false});
  }

  // A turn goes round the queues, objects and timers, and waits for each until it is served or
  // wants nothing. A run is fair if the turn goes round for ever. SPIN's own fairness would not do,
  // since a timer is not ready while the system is busy. Returns whether any run can be unfair.
  bool AddFairness() {
    if (closed_.is_fair) return true;
    std::vector<steps::StepRule*> internal;
    for (steps::StepRule& step : program_.steps) {
      if (step.kind == steps::StepRule::Kind::kInternal) internal.push_back(&step);
    }
    if (internal.size() == 1 && !checklist_.eager) internal.clear();  // Nothing can pass it over.
    const int timers = static_cast<int>(program_.timers.size());
    const int count = timers + static_cast<int>(internal.size());
    if (count == 0) return false;
    const int turn = AddCell({"turn", "who must be served next in a fair run", 0, count + 1});
    const int served = AddCell({.name = "served", .scratch = true});
    const auto serve = [&](int who) { return If(Is(turn, who), Set(served, 1)); };
    Precede(program_, kStopTimer, serve);
    std::vector<Term> wants;
    if (timers > 0) {
      // Time does not pass in a run that stays busy for ever. A wrong guess makes the run unfair.
      const int busy = AddCell({"stalled", "a guess that the system is never idle again"});
      program_.after +=
          If(Read(idle_), If(Read(busy), Set(turn, count + 1)),
             steps::Choose({{steps::Number(1), {}}, {Not(Read(busy)), Set(busy, 1)}}));
      for (const steps::Timer& timer : program_.timers) {
        wants.push_back(All({Read(timer.cell), Not(Read(busy))}));
      }
    }
    for (steps::StepRule* step : internal) {
      step->body = serve(static_cast<int>(wants.size())) + std::move(step->body);
      wants.push_back(All({Not(Read(idle_)), step->condition}));
    }
    for (int who = 0; who < count; ++who) {
      program_.after += If(All({Is(turn, who), Any({Read(served), Not(wants[who])})}),
                           Set(turn, who + 1) + Set(served, 0));
    }
    fair_ = AddFlag("fair", "the turn has just gone round", Is(turn, count), Set(turn, 0));
    return closed_.is_fair = true;
  }

  const Design& design_;
  ClosedProgram closed_;
  const Checklist& checklist_ = closed_.checklist;
  steps::Program& program_ = closed_.program;
  int idle_ = kNone;
  int fault_ = kNone;
  int fair_ = kNone;
};

}  // namespace

bool IsDefaultEntry(const Chart& chart, const Transition& transition) {
  const Vertex& source = chart.vertices[transition.source];
  return source.kind == Vertex::Kind::kInitial || IsHistory(source);
}

absl::StatusOr<ClosedProgram> CloseProgram(const Design& design, const Checklist& checklist) {
  if (checklist.reach.size() + checklist.ltl.size() > kMaxQuestions) {
    return Invalid("--reach and --ltl can be given ", kMaxQuestions, " times at most");
  }
  ASSIGN_OR_RETURN(steps::Program program,
                   steps::Lower(design, {.timed = false, .order_timers = true}));
  return ClaimBuilder(design, checklist, std::move(program)).Build();
}

}  // namespace lockstep::statechart::verify
