#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "tester/models/timed/model/outline.h"
#include "tester/report/format.h"
#include "tester/report/outcome_of.h"
#include "vclock/base/wording.h"

namespace lockstep::report {
namespace {

using check::Checked;
using search::Answer;
using search::Trace;
using vclock::Plural;

bool IsSkipped(const Answer& answer) { return absl::IsUnimplemented(answer.error); }
bool IsWrong(const Answer& answer) { return !answer.error.ok() && !IsSkipped(answer); }

const char* AnswerWord(const Answer& answer) {
  if (!answer.error.ok()) return IsSkipped(answer) ? "skipped" : "error";
  if (!answer.holds) return "unknown";
  return *answer.holds ? "holds" : "fails";
}

bool HadNothingToAnswer(const Checked& checked) {
  return checked.wanted_queries && checked.result.error.ok() &&
         std::ranges::all_of(checked.result.answers, IsSkipped);
}

// Why the search left queries open, or nothing.
std::string WhyIncomplete(const Checked& checked) {
  if (HadNothingToAnswer(checked)) {
    return absl::StrCat("there is no E<> or A[] query to answer; try --query ",
                        checked.model.outline ? "'E<> STATE'" : "'A[] not deadlock'",
                        ", or --no-queries to only read the model");
  }
  switch (checked.result.stop_reason) {
    case search::Result::StopReason::kMemoryLimit:
      return absl::StrCat("the search stopped at the memory limit of ", checked.memory_limit >> 20,
                          " MiB; --memory-limit sets it");
    case search::Result::StopReason::kStopped:
      return "the search was interrupted";
    case search::Result::StopReason::kModelError:
      return "the search stopped at an error in the model";
    default:
      return "";
  }
}

// Much of what the automata of statecharts do is nothing to their author.
template <typename Visit>
void ForEachShownStep(const model::Model& model, const Trace& trace, Visit visit) {
  for (size_t i = 0; i < trace.steps.size(); ++i) {
    const std::string action = semantics::Describe(model, trace.steps[i].transition);
    const std::string changes = search::DescribeChanges(model, trace, i);
    if (!action.empty() || !changes.empty()) visit(trace.steps[i].time, action, changes);
  }
}

std::string TraceAsText(const model::Model& model, const Trace& trace) {
  const int64_t ticks = model::TicksPerShownUnit(model, trace.ticks_per_unit);
  std::string text;
  const auto add_line = [&](int64_t time, const std::string& event) {
    const std::string when = trace.timed ? semantics::FormatUnits(time, ticks) : "?";
    absl::StrAppendFormat(&text, "    at %-6s %s\n", when, event);
  };
  ForEachShownStep(model, trace, [&](int64_t time, const auto& action, const auto& changes) {
    add_line(time, absl::StrCat(action, action.empty() || changes.empty() ? "" : "; ", changes));
  });
  add_line(trace.end_time, "state: " + search::DescribeEnd(model, trace));
  return text;
}

Json TraceAsJson(const model::Model& model, const Trace& trace) {
  const auto unit = static_cast<double>(model::TicksPerShownUnit(model, trace.ticks_per_unit));
  const auto time = [&](int64_t ticks) {
    return trace.timed ? Json(static_cast<double>(ticks) / unit) : Json();
  };
  Json steps = Json::array();
  ForEachShownStep(model, trace, [&](int64_t ticks, const auto& action, const auto& changes) {
    steps.push_back({{"time", time(ticks)}, {"action", action}, {"changes", changes}});
  });
  return {{"steps", steps},
          {"time", time(trace.end_time)},
          {"state", search::DescribeEnd(model, trace)}};
}

std::string SizeOf(const model::Model& model, bool hybrid) {
  if (hybrid) {
    return absl::StrCat(Plural(model.processes.size(), "instance"), ", ",
                        Plural(model.clocks.size() - 1, "variable"), ", ",
                        Plural(model.channels.size(), "label"));
  }
  if (!model.outline) {
    return absl::StrCat(Plural(model.processes.size(), "process"), ", ",
                        Plural(model.clocks.size() - 1, "clock"), ", ",
                        Plural(model.variables.size(), "variable"), ", ",
                        Plural(model.channels.size(), "channel"));
  }
  int64_t states = 0;
  int64_t transitions = 0;
  for (const model::Process& object : model.outline->processes) {
    states += std::ranges::count(object.locations, model::Location::Kind::kNormal,
                                 &model::Location::kind);
    transitions += std::ssize(object.edges);
  }
  std::set<std::string> timers;  // The copies of a delayed send share a name.
  for (size_t i = 1; i < model.clocks.size(); ++i) timers.insert(model.clocks[i].name);
  return absl::StrCat(Plural(model.outline->processes.size(), "object"), ", ",
                      Plural(states, "state"), ", ", Plural(transitions, "transition"), ", ",
                      Plural(timers.size(), "timer"));
}

std::string AnswerAsText(const Checked& checked, const model::Query& query, const Answer& answer,
                         bool traces) {
  std::string text = AnswerRow(AnswerWord(answer), query.text);
  if (IsSkipped(answer)) {
    const absl::string_view why = answer.error.message();
    absl::StrAppend(&text, "    ", why.substr(0, why.find('\n')), "\n");
  } else if (!answer.doubt.empty()) {
    absl::StrAppend(&text, "    ", answer.doubt, "\n");
  } else if (answer.approximate) {
    text += "    approximate: stopwatches make zones too large, so there is no answer\n";
  } else if (answer.holds && answer.trace && checked.model.has_stopwatches) {
    text += "    stopwatches make the search approximate, but an exact run confirms this answer\n";
  }
  if (traces && answer.holds && answer.trace) text += TraceAsText(checked.model, *answer.trace);
  return text;
}

std::string ErrorAsText(const model::Model& model, const absl::Status& error,
                        const std::optional<Trace>& trace) {
  if (!trace) return std::string(error.message());
  return absl::StrCat(error.message(), "\n  It happens in or on leaving the last state of this ",
                      trace->timed ? "run:\n" : "path, which stopwatches may make impossible:\n",
                      absl::StripSuffix(TraceAsText(model, *trace), "\n"));
}

int ExitCode(const Checked& checked) {
  const auto any = [&](auto condition) {
    return std::ranges::any_of(checked.result.answers, condition);
  };
  const search::Result& result = checked.result;
  if ((!result.error.ok() && !result.error_is_approximate) || any(IsWrong)) return kExitError;
  if (any([](const Answer& answer) { return answer.holds == false; })) return kExitFail;
  const bool open = any([](const Answer& answer) { return !answer.holds && !IsSkipped(answer); });
  return open || HadNothingToAnswer(checked) ? kExitInconclusive : kExitPass;
}

// Wrong queries and invalid evaluations, each with the trace that reaches it.
std::vector<std::string> Errors(const Checked& checked) {
  const search::Result& result = checked.result;
  std::vector<std::string> errors;
  for (const Answer& answer : result.answers) {
    if (IsWrong(answer)) errors.push_back(ErrorAsText(checked.model, answer.error, answer.trace));
  }
  if (!result.error.ok())
    errors.push_back(ErrorAsText(checked.model, result.error, result.error_trace));
  return errors;
}

std::string TextOf(const Checked& checked, bool traces) {
  const model::Model& model = checked.model;
  const search::Result& result = checked.result;
  std::string text = absl::StrCat(model.file, ": ", SizeOf(model, checked.hybrid), "\n");
  for (size_t i = 0; i < result.answers.size(); ++i) {
    text += AnswerAsText(checked, model.queries[i], result.answers[i], traces);
  }
  if (result.statistics.discrete_states > 0) {
    absl::StrAppendFormat(
        &text, "Searched %s %s in %s, in %.2f s.\n",
        result.stop_reason == search::Result::StopReason::kExhausted ? "all" : "the first",
        Plural(result.statistics.discrete_states, "discrete state"),
        Plural(result.statistics.zones, "zone"), checked.real_seconds);
  }
  if (const std::string reason = WhyIncomplete(checked); !reason.empty())
    absl::StrAppend(&text, "Incomplete: ", reason, ".\n");
  return text;
}

Json JsonOf(const Checked& checked, bool traces) {
  const model::Model& model = checked.model;
  const search::Result& result = checked.result;
  Json queries = Json::array();
  for (size_t i = 0; i < result.answers.size(); ++i) {
    const Answer& answer = result.answers[i];
    Json query = {{"query", model.queries[i].text},
                  {"holds", OrNull(answer.holds)},
                  {"approximate", answer.approximate}};
    if (!answer.doubt.empty()) query["reason"] = answer.doubt;
    if (!answer.error.ok()) query[AnswerWord(answer)] = std::string(answer.error.message());
    if (answer.trace && (traces || !answer.holds))
      query["trace"] = TraceAsJson(model, *answer.trace);
    queries.push_back(query);
  }
  Json json = {{"queries", queries},
               {"discrete_states", result.statistics.discrete_states},
               {"zones", result.statistics.zones},
               {"exhaustive", checked.wanted_queries &&
                                  result.stop_reason == search::Result::StopReason::kExhausted},
               {"real_seconds", checked.real_seconds},
               {"warnings", model.warnings}};
  if (const std::string reason = WhyIncomplete(checked); !reason.empty()) json["reason"] = reason;
  if (!result.error.ok()) json["error"] = std::string(result.error.message());
  if (result.error_trace) json["trace"] = TraceAsJson(model, *result.error_trace);
  return json;
}

}  // namespace

Outcome OutcomeOf(const absl::StatusOr<Checked>& checked, bool traces) {
  if (!checked.ok()) {
    Outcome outcome = OutcomeOf(checked.status());
    outcome.json = [error = outcome.errors[0]] {
      return JsonLine(
          {{"queries", Json::array()}, {"discrete_states", 0}, {"zones", 0}, {"error", error}});
    };
    return outcome;
  }
  return {.exit_code = ExitCode(*checked),
          .text = [&checked, traces] { return TextOf(*checked, traces); },
          .json = [&checked, traces] { return JsonLine(JsonOf(*checked, traces)); },
          .errors = Errors(*checked),
          .dies_of_signal = false};
}

}  // namespace lockstep::report
