#include "tester/models/statechart/verify/verify.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/statechart/core/compile.h"
#include "tester/models/statechart/core/doubts.h"
#include "tester/models/statechart/core/event_check.h"
#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/core/tree.h"
#include "tester/models/statechart/verify/timing.h"
#include "tester/models/statechart/verify/trace.h"
#include "tester/models/statechart/verify/trail.h"
#include "vclock/base/errors.h"

namespace lockstep::statechart::verify {
namespace {

std::string Counted(size_t count, const char* one, const char* many) {
  return absl::StrCat(count, " ", count == 1 ? one : many);
}

Check CheckOfEvents(const Design& design) {
  Check check{.kind = Check::Kind::kEvents, .name = "events match"};
  std::set<int> events;
  for (const EventFinding& finding : CheckEvents(design)) {
    check.findings.push_back(
        {finding.place, (finding.is_certain ? "" : "warning: ") + finding.message});
    if (finding.is_certain) events.insert(finding.event);
  }
  if (!events.empty()) {
    check.verdict = Verdict::kFail;
    check.reason = Counted(events.size(), "event lacks", "events lack") + " a sender or a receiver";
  }
  return check;
}

std::vector<std::string> Assumptions(const Design& design, const ClosedProgram& closed) {
  std::vector<std::string> sentences;
  std::vector<std::string> inputs;
  for (const Event& event : design.events) {
    if (event.from_outside) inputs.push_back(event.name);
  }
  const char* when = closed.checklist.eager ? "at any moment" : "whenever the system is idle";
  if (!inputs.empty()) {
    sentences.push_back(absl::StrCat("The surroundings may send ", absl::StrJoin(inputs, ", "), " ",
                                     when, ", if there is room."));
  }
  if (closed.NeedsCycles() && !inputs.empty()) {
    sentences.push_back("The surroundings do not fall silent while the system waits for them.");
  }
  if (closed.is_fair) {
    sentences.push_back("No queue, object or timer that stays ready is passed over for ever.");
  }
  for (const Text& guard : design.free_guards) {
    sentences.push_back("The guard " + Cited(guard) + " may be true or false each time.");
  }
  if (!design.free_guards.empty()) sentences.push_back("No such guard stays false for ever.");
  for (const Text& action : design.ignored_actions) {
    sentences.push_back("The action " + Cited(action) + " sends nothing and changes no variable.");
  }
  return sentences;
}

using Milestones = std::set<Milestone>;

class Verifier {
 public:
  Verifier(const SpinInput& input, const Options& options) : input_(input), options_(options) {}

  // A design without a deadlock or a fault takes one search, which also answers all plain claims.
  absl::StatusOr<Result> Run() && {
    const double began = subprocess::RealSeconds();
    absl::StatusOr<SpinResult> whole = spin_.Run(closed_.sound.name, /*find_cycles=*/false);
    is_unsound_ = whole.ok() && whole->end == SpinResult::End::kBroken;
    if (is_unsound_) whole = spin_.Run(kEverything, /*find_cycles=*/false);
    RETURN_IF_ERROR(whole.status());
    whole_ = *std::move(whole);
    if (whole_.end == SpinResult::End::kComplete) FindWhatIsReached();

    result_.checks.push_back(CheckOfEvents(design_));
    for (int claim = 0; claim < std::ssize(closed_.claims); ++claim) {
      ASSIGN_OR_RETURN(Check check, CheckClaim(claim));
      result_.checks.push_back(std::move(check));
    }
    CheckCoverage();
    Conclude();
    result_.states = whole_.states;
    result_.transitions = whole_.transitions;
    result_.translate_seconds = input_.seconds;
    result_.compile_seconds = spin_.compile_seconds();
    result_.search_seconds = subprocess::RealSeconds() - began - result_.compile_seconds;
    return std::move(result_);
  }

 private:
  using enum Milestone::Kind;

  void FindWhatIsReached() {
    for (const auto& [word, marker] : input_.promela.markers) {
      if (whole_.unreached[word] < marker.copies) untimed_.insert(marker.milestone);
    }
    reached_ = closed_.program.timers.empty() ? untimed_ : ConfirmInTime();
  }

  // Those of `untimed_` that a run can come to in time.
  Milestones ConfirmInTime() {
    Milestones reached;
    const auto visit = [&](const steps::Successor& successor, absl::FunctionRef<Trail()> trail) {
      const size_t before = reached.size();
      if (successor.state.fault != kNone) reached.insert({kFault, successor.state.fault});
      for (const steps::Noted& noted : successor.notes) {
        const auto milestone = MilestoneOf(design_, closed_.program.notes[noted.note]);
        if (milestone) reached.insert(*milestone);
      }
      if (reached.size() == before) return true;
      for (int claim = 0; claim < std::ssize(closed_.claims); ++claim) {
        if (timed_trails_.contains(claim)) continue;
        if (Breaks(reached, claim)) timed_trails_[claim] = trail();
      }
      return !std::ranges::includes(reached, untimed_);
    };
    const std::string gap = SearchInTime(closed_, options_.limits, visit);
    if (!gap.empty()) gap_ = "timers decide this, and with their times " + gap;
    return reached;
  }

  bool MayReach(const Milestone& it) const {
    return (gap_.empty() ? *reached_ : untimed_).contains(it);
  }

  // Whether a plain claim is broken.
  bool Breaks(const Milestones& reached, int claim) const {
    const auto is_reached = [&](int fault) { return reached.contains({kFault, fault}); };
    return reached.contains({kMark, claim}) ||
           std::ranges::any_of(closed_.claims[claim].faults, is_reached);
  }

  static void Doubt(Check& check, std::string why) {
    if (why.empty()) return;
    check.verdict = Verdict::kInconclusive;
    check.reason = std::move(why);
  }

  static void Decide(Check& check, bool is_broken) {
    const bool is_reach = check.kind == Check::Kind::kReach;
    check.verdict = is_broken == is_reach ? Verdict::kPass : Verdict::kFail;
    if (check.verdict == Verdict::kPass) return;
    static const std::map<Check::Kind, const char*> kReasons = {
        {Check::Kind::kDeadlock, "the system can get stuck"},
        {Check::Kind::kProgress, "a run can go on for ever without entering a progress state"},
        {Check::Kind::kAccept, "a run can be in an accept state again and again"},
        {Check::Kind::kReach, "no run gets there"},
        {Check::Kind::kLtl, "a run breaks it"}};
    if (kReasons.contains(check.kind)) check.reason = kReasons.at(check.kind);
    if (!check.findings.empty()) check.reason = check.findings[0].text;
  }

  void AddFault(int fault, Check& check) const {
    const steps::FaultSite& it = closed_.program.faults[fault];
    check.findings.push_back({it.place, it.about});
  }

  absl::StatusOr<Check> CheckClaim(int index) {
    const NeverClaim& claim = closed_.claims[index];
    Check check{.kind = claim.kind, .name = claim.about};
    const bool is_known = reached_ && claim.is_plain;
    if (is_known) {
      for (const int fault : claim.faults) {
        if (reached_->contains({kFault, fault})) AddFault(fault, check);
      }
      const bool is_broken = Breaks(*reached_, index);
      Decide(check, is_broken);
      if (!is_broken && Breaks(untimed_, index)) Doubt(check, gap_);
      if (!is_broken || (!options_.traces && design_.free_guards.empty())) return check;
      if (timed_trails_.contains(index)) return Broken(claim, timed_trails_[index], check);
    } else if (reached_ && MayReach({kMark, index})) {
      Doubt(check,
            "it names a state that one step enters and leaves again, which only --reach and "
            "formulas of the form [] p can see");
      return check;
    }

    // The first search has already given up on what is part of `sound`.
    const bool is_futile = !reached_ && !is_unsound_ && claim.kind <= Check::Kind::kSteps;
    ASSIGN_OR_RETURN(const SpinResult search,
                     is_futile ? whole_ : spin_.Run(claim.name, !claim.is_plain));
    if (search.end == SpinResult::End::kGaveUp) {
      if (!is_known) Doubt(check, search.why);
      return check;
    }
    if (search.end == SpinResult::End::kComplete) {
      if (is_known) return absl::InternalError("SPIN's searches disagree on " + claim.about);
      Decide(check, false);
      return check;
    }
    ASSIGN_OR_RETURN(const Trail found, Replay(closed_.program, search.printed));
    const Trail shortest = Shorten(closed_.program, claim, found);
    for (const Trail* trail : {&shortest, &found}) {
      if (FitsTime(closed_, *trail)) return Broken(claim, *trail, check);
    }
    Doubt(check,
          "the run that SPIN found is ruled out by the times of timers, and another may not be");
    return check;
  }

  Check Broken(const NeverClaim& claim, const Trail& trail, Check check) const {
    const steps::State& end = trail.steps.back().state;
    if (check.findings.empty() && !claim.faults.empty()) AddFault(end.fault, check);
    Decide(check, true);
    if (!claim.faults.empty()) check.reason = closed_.program.faults[end.fault].about;
    DoubtAssumptions(trail, check);
    if (!options_.traces) return check;
    check.trace = TraceOf(design_, closed_.program, Fold(trail, closed_.design_cells));
    if (claim.kind == Check::Kind::kDeadlock) DescribeDeadlock(end, check);
    return check;
  }

  void DoubtAssumptions(const Trail& trail, Check& check) const {
    for (const steps::Successor& successor : trail.steps) {
      std::set<int> assumed;
      for (const steps::Noted& noted : successor.notes) {
        const steps::Note& note = closed_.program.notes[noted.note];
        if (note.kind == steps::Note::Kind::kAssume) assumed.insert(note.index);
      }
      std::string why = DoubtAboutAssuming(design_, assumed);
      if (!why.empty()) return Doubt(check, std::move(why));
    }
  }

  void DescribeDeadlock(const steps::State& state, Check& check) const {
    check.trace->ending = "deadlock: nothing can happen any more";
    for (size_t object = 0; object < design_.objects.size(); ++object) {
      const steps::ObjectView& view = closed_.program.objects[object];
      if (steps::Evaluate(view.may_end, state) != 0) continue;
      const Chart& chart = design_.ChartOf(object);
      const std::vector<int> states = steps::ActiveStates(view, state);
      check.findings.push_back(
          {states.empty() ? chart.place : chart.vertices[states.back()].place,
           absl::StrCat(design_.objects[object].name, " stays in ", DescribeStates(chart, states),
                        ", which is not a valid end")});
    }
  }

  void CheckCoverage() {
    Check states{Check::Kind::kStates, "all states are reachable"};
    Check transitions{Check::Kind::kTransitions, "all transitions can fire"};
    const auto is_missed = [&](const Milestone& it, Check& check) {
      if (MayReach(it) && !reached_->contains(it)) Doubt(check, gap_);
      return !MayReach(it);
    };
    for (int index = 0; reached_ && index < std::ssize(design_.charts); ++index) {
      const Chart& chart = design_.charts[index];
      const std::string of = design_.charts.size() == 1 ? "" : " of " + chart.name;
      Unreachable& unreachable = result_.unreachable.emplace_back();
      for (int i = 0; i < std::ssize(chart.vertices); ++i) {
        if (!IsState(chart.vertices[i]) || !is_missed({kState, i, index}, states)) continue;
        unreachable.vertices.push_back(i);
        states.findings.push_back(
            {chart.vertices[i].place, DescribeVertex(chart, i) + of + " is never entered"});
      }
      for (int i = 0; i < std::ssize(chart.transitions); ++i) {
        const Transition& it = chart.transitions[i];
        if (IsDefaultEntry(chart, it) || !is_missed({kTransition, i, index}, transitions)) continue;
        unreachable.transitions.push_back(i);
        const std::string on =
            it.triggers.empty() ? "" : " on " + Excerpt(it.triggers[0].text.text);
        transitions.findings.push_back(
            {it.place, absl::StrCat(DescribeTransition(chart, i), of, on, " never fires")});
      }
    }
    const auto conclude = [&](Check& check, const char* one, const char* many) {
      if (!reached_) check = {check.kind, check.name, Verdict::kInconclusive, whole_.why};
      if (!check.findings.empty()) {
        check.verdict = Verdict::kFail;
        check.reason = Counted(check.findings.size(), one, many);
      }
      result_.checks.push_back(std::move(check));
    };
    conclude(states, "state is unreachable", "states are unreachable");
    conclude(transitions, "transition never fires", "transitions never fire");
  }

  void DoubtWhatIsUnread() {
    const std::string about_guards = DoubtAboutGuards(design_);
    std::set<std::pair<int, int>> taken;
    for (const auto& [kind, index, chart] : untimed_) {
      if (kind == kTransition) taken.emplace(chart, index);
    }
    const std::string about_actions = reached_ ? DoubtAboutActions(design_, taken) : "";
    for (Check& check : result_.checks) {
      // These three hold because something can happen, and the rest because something cannot.
      const bool needs_runs = check.kind == Check::Kind::kDeadlock ||
                              check.kind == Check::Kind::kStates ||
                              check.kind == Check::Kind::kTransitions;
      if (needs_runs && check.verdict == Verdict::kPass) Doubt(check, about_guards);
      Doubt(check, about_actions);
    }
    if (!about_actions.empty()) result_.unreachable.clear();
  }

  void Conclude() {
    std::vector<Check>& checks = result_.checks;
    std::erase_if(checks,
                  [&](const Check& it) { return closed_.checklist.skipped.contains(it.kind); });
    DoubtWhatIsUnread();
    std::ranges::stable_sort(checks, {}, &Check::kind);
    result_.reason = Counted(checks.size(), "check passes", "checks pass");
    for (const Verdict verdict : {Verdict::kInconclusive, Verdict::kFail}) {
      const auto first = std::ranges::find(checks, verdict, &Check::verdict);
      if (first == checks.end()) continue;
      result_.verdict = verdict;
      const bool is_question = verdict == Verdict::kFail && first->kind >= Check::Kind::kReach;
      result_.reason = (is_question ? first->name + ": " : "") + first->reason;
    }
    result_.assumptions = Assumptions(design_, closed_);
    if (reached_ && std::ranges::count(*reached_, kFault, &Milestone::kind) > 0) {
      result_.assumptions.push_back("A run ends at a fault, so nothing beyond one was checked.");
    }
  }

  const SpinInput& input_;
  const Options& options_;
  const Design& design_ = input_.design;
  const ClosedProgram& closed_ = input_.closed;
  SpinRunner spin_{input_.promela, closed_.NeedsCycles(), options_.limits};
  bool is_unsound_ = false;
  SpinResult whole_;

  // These are known if `whole_` is complete.
  Milestones untimed_;
  std::optional<Milestones> reached_;
  std::map<int, Trail> timed_trails_;  // A shortest one for each plain claim that is broken.
  std::string gap_;  // Why more of `untimed_` may be reached than `reached_` has, or nothing.

  Result result_;
};

}  // namespace

absl::StatusOr<SpinInput> Translate(const Design& compiled, const Checklist& checklist) {
  Design design = WithListenersApart(compiled, MadeUpEvents(compiled));
  const double began = subprocess::RealSeconds();
  ASSIGN_OR_RETURN(ClosedProgram closed, CloseProgram(design, checklist));
  ASSIGN_OR_RETURN(Promela promela, WritePromela(design, closed));
  return SpinInput{std::move(design), std::move(closed), std::move(promela),
                   subprocess::RealSeconds() - began};
}

absl::StatusOr<Result> Verify(const SpinInput& input, const Options& options) {
  return Verifier(input, options).Run();
}

}  // namespace lockstep::statechart::verify
