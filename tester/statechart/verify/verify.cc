#include "tester/statechart/verify/verify.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/statechart/core/event_check.h"
#include "tester/statechart/core/names.h"
#include "tester/statechart/core/tree.h"
#include "tester/statechart/verify/trace.h"
#include "tester/statechart/verify/trail.h"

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

std::vector<std::string> Assumptions(const Design& design, const Translation& translation) {
  std::vector<std::string> sentences;
  const Model& model = translation.model;
  std::vector<std::string> inputs;
  for (const Event& event : design.events) {
    if (event.from_outside) inputs.push_back(event.name);
  }
  const char* when = translation.questions.eager ? "at any moment" : "whenever the system is idle";
  if (!inputs.empty()) {
    sentences.push_back(absl::StrCat("The surroundings may send ", absl::StrJoin(inputs, ", "), " ",
                                     when, ", if there is room."));
  }
  if (!model.program.timers.empty()) {
    sentences.push_back(absl::StrCat("Time is not modelled: a timer may expire ", when,
                                     ", so a trace may be impossible in real time."));
  }
  if (model.NeedsCycles() && !inputs.empty()) {
    sentences.push_back("The surroundings do not fall silent while the system waits for them.");
  }
  if (model.is_fair) {
    sentences.push_back("No queue, object or timer that stays ready is passed over for ever.");
  }
  for (const Text& guard : design.free_guards) {
    sentences.push_back(absl::StrCat("The guard ", Excerpt(guard.text), " (", guard.place,
                                     ") may be true or false each time."));
  }
  if (!design.free_guards.empty()) {
    sentences.push_back("A guard that really stays false may cause a deadlock that is not found.");
  }
  for (const Text& action : design.ignored_actions) {
    sentences.push_back(absl::StrCat("The action ", Excerpt(action.text), " (", action.place,
                                     ") sends nothing and changes no variable."));
  }
  return sentences;
}

// What a search of all states came to.
struct Reached {
  Reached(const Design& design, const Translation& translation, const Search& search) {
    for (const auto& [word, marker] : translation.promela.markers) {
      const auto unreached = search.unreached.find(word);
      if (unreached != search.unreached.end() && unreached->second >= marker.copies) continue;
      if (marker.fault != kNone) {
        faults.insert(marker.fault);
        continue;
      }
      const steps::Note& note = translation.model.program.notes[marker.note];
      if (note.kind == steps::Note::Kind::kMark) {
        claims.insert(note.index);
      } else {
        (note.kind == steps::Note::Kind::kEnter ? vertices : transitions)
            .insert({design.objects[note.object].chart, note.index});
      }
    }
  }

  std::set<int> faults;
  std::set<int> claims;
  std::set<std::pair<int, int>> vertices;  // With their charts.
  std::set<std::pair<int, int>> transitions;
};

class Verifier {
 public:
  Verifier(const Design& design, const Translation& translation, const Options& options)
      : design_(design),
        translation_(translation),
        model_(translation.model),
        options_(options),
        spin_(translation.promela, model_.NeedsCycles(), options.limits) {}

  // A design without a deadlock or a fault takes one search, which also answers all plain claims.
  absl::StatusOr<Result> Run() && {
    const double began = subprocess::RealSeconds();
    absl::StatusOr<Search> whole = spin_.Run(model_.sound.name, /*find_cycles=*/false);
    is_unsound_ = whole.ok() && whole->end == Search::End::kBroken;
    if (is_unsound_) whole = spin_.Run(kEverything, /*find_cycles=*/false);
    if (!whole.ok()) return whole.status();
    whole_ = *std::move(whole);
    if (whole_.end == Search::End::kComplete) reached_.emplace(design_, translation_, whole_);

    result_.checks.push_back(CheckOfEvents(design_));
    for (int claim = 0; claim < std::ssize(model_.claims); ++claim) {
      absl::StatusOr<Check> check = CheckClaim(claim);
      if (!check.ok()) return check.status();
      result_.checks.push_back(*std::move(check));
    }
    CheckCoverage();
    Conclude();
    result_.states = whole_.states;
    result_.transitions = whole_.transitions;
    result_.translate_seconds = translation_.seconds;
    result_.compile_seconds = spin_.compile_seconds();
    result_.search_seconds = subprocess::RealSeconds() - began - result_.compile_seconds;
    return std::move(result_);
  }

 private:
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

  absl::StatusOr<Check> CheckClaim(int index) {
    const Claim& claim = model_.claims[index];
    Check check{.kind = claim.kind, .name = claim.about};
    const auto add_fault = [&](int fault) {
      const steps::Fault& it = model_.program.faults[fault];
      check.findings.push_back({it.place, it.about});
    };
    const bool is_known = reached_ && claim.is_plain;
    if (is_known) {
      for (const int fault : claim.faults) {
        if (reached_->faults.contains(fault)) add_fault(fault);
      }
      const bool is_broken = !check.findings.empty() || reached_->claims.contains(index);
      Decide(check, is_broken);
      if (!is_broken || !options_.traces) return check;
    }

    // The first search has already given up on what is part of `sound`.
    const bool is_futile = !reached_ && !is_unsound_ && claim.kind <= Check::Kind::kSteps;
    const absl::StatusOr<Search> search =
        is_futile ? whole_ : spin_.Run(claim.name, !claim.is_plain);
    if (!search.ok()) return search.status();
    if (search->end == Search::End::kGaveUp) {
      if (!is_known) check = {claim.kind, claim.about, Verdict::kInconclusive, search->why};
      return check;
    }
    if (search->end == Search::End::kComplete) {
      if (is_known) return absl::InternalError("SPIN's searches disagree on " + claim.about);
      Decide(check, false);
      return check;
    }
    absl::StatusOr<Trail> trail = Replay(model_.program, search->printed);
    if (!trail.ok()) return trail.status();
    if (options_.traces) {
      trail = Fold(Shorten(model_.program, claim, *std::move(trail)), model_.design_cells);
    }
    const int fault = trail->steps.back().state.fault;
    if (!is_known && !claim.faults.empty()) add_fault(fault);
    Decide(check, true);
    if (!claim.faults.empty()) check.reason = model_.program.faults[fault].about;
    if (!options_.traces) return check;
    check.trace = TraceOf(design_, model_.program, *trail);
    if (claim.kind == Check::Kind::kDeadlock) DescribeDeadlock(trail->steps.back().state, check);
    return check;
  }

  void DescribeDeadlock(const steps::State& state, Check& check) const {
    check.trace->ending = "deadlock: nothing can happen any more";
    for (size_t object = 0; object < design_.objects.size(); ++object) {
      const steps::ObjectView& view = model_.program.objects[object];
      if (steps::Evaluate(view.may_end, state) != 0) continue;
      const Chart& chart = design_.ChartOf(object);
      std::vector<int> states;
      for (int vertex = 0; vertex < std::ssize(view.active); ++vertex) {
        if (steps::Evaluate(view.active[vertex], state) != 0) states.push_back(vertex);
      }
      check.findings.push_back(
          {states.empty() ? chart.place : chart.vertices[states.back()].place,
           absl::StrCat(design_.objects[object].name, " stays in ", DescribeStates(chart, states),
                        ", which is not a valid end")});
    }
  }

  void CheckCoverage() {
    Check states{Check::Kind::kStates, "all states are reachable"};
    Check transitions{Check::Kind::kTransitions, "all transitions can fire"};
    for (int index = 0; reached_ && index < std::ssize(design_.charts); ++index) {
      const Chart& chart = design_.charts[index];
      const std::string of = design_.charts.size() == 1 ? "" : " of " + chart.name;
      Unreachable& unreachable = result_.unreachable.emplace_back();
      for (int i = 0; i < std::ssize(chart.vertices); ++i) {
        if (!IsState(chart.vertices[i]) || reached_->vertices.contains({index, i})) continue;
        unreachable.vertices.push_back(i);
        states.findings.push_back(
            {chart.vertices[i].place, DescribeVertex(chart, i) + of + " is never entered"});
      }
      for (int i = 0; i < std::ssize(chart.transitions); ++i) {
        const Transition& it = chart.transitions[i];
        if (IsDefaultEntry(chart, it) || reached_->transitions.contains({index, i})) continue;
        unreachable.transitions.push_back(i);
        const std::string on =
            it.triggers.empty() ? "" : " on " + Excerpt(it.triggers[0].text.text);
        transitions.findings.push_back(
            {it.place, absl::StrCat(DescribeTransition(chart, i), of, on, " never fires")});
      }
    }
    states.reason = Counted(states.findings.size(), "state is", "states are") + " unreachable";
    transitions.reason =
        Counted(transitions.findings.size(), "transition never fires", "transitions never fire");
    for (Check* check : {&states, &transitions}) {
      check->verdict = check->findings.empty() ? Verdict::kPass : Verdict::kFail;
      if (check->findings.empty()) check->reason = reached_ ? "" : whole_.why;
      if (!reached_) check->verdict = Verdict::kInconclusive;
      result_.checks.push_back(std::move(*check));
    }
  }

  void Conclude() {
    std::vector<Check>& checks = result_.checks;
    std::erase_if(checks, [&](const Check& check) {
      return translation_.questions.skipped.contains(check.kind);
    });
    std::ranges::stable_sort(checks, {}, &Check::kind);
    result_.reason = Counted(checks.size(), "check passes", "checks pass");
    for (const Verdict verdict : {Verdict::kInconclusive, Verdict::kFail}) {
      const auto first = std::ranges::find(checks, verdict, &Check::verdict);
      if (first == checks.end()) continue;
      result_.verdict = verdict;
      const bool is_question = verdict == Verdict::kFail && first->kind >= Check::Kind::kReach;
      result_.reason = (is_question ? first->name + ": " : "") + first->reason;
    }
    result_.assumptions = Assumptions(design_, translation_);
    if (reached_ && !reached_->faults.empty()) {
      result_.assumptions.push_back("A run ends at a fault, so nothing beyond one was checked.");
    }
  }

  const Design& design_;
  const Translation& translation_;
  const Model& model_;
  const Options& options_;
  Spin spin_;
  bool is_unsound_ = false;
  Search whole_;
  std::optional<Reached> reached_;  // If `whole_` is complete.
  Result result_;
};

}  // namespace

absl::StatusOr<Translation> Translate(const Design& design, const Questions& questions) {
  const double began = subprocess::RealSeconds();
  absl::StatusOr<Model> model = BuildModel(design, questions);
  if (!model.ok()) return model.status();
  absl::StatusOr<Promela> promela = WritePromela(design, *model);
  if (!promela.ok()) return promela.status();
  return Translation{questions, *std::move(model), *std::move(promela),
                     subprocess::RealSeconds() - began};
}

absl::StatusOr<Result> Verify(const Design& design, const Translation& translation,
                              const Options& options) {
  return Verifier(design, translation, options).Run();
}

}  // namespace lockstep::statechart::verify
