#include "tools/lockstep/check_report.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "tester/models/timed/model/outline.h"
#include "tools/lockstep/subcommand.h"
#include "vclock/base/json.h"
#include "vclock/base/wording.h"

namespace lockstep::cli {
namespace {

using vclock::Dump;
using vclock::Json;
using Ending = search::Result::Ending;
using search::Answer;
using search::Trace;

bool IsSkipped(const Answer& answer) { return absl::IsUnimplemented(answer.error); }
bool IsWrong(const Answer& answer) { return !answer.error.ok() && !IsSkipped(answer); }

const char* Outcome(const Answer& answer) {
  if (!answer.error.ok()) return IsSkipped(answer) ? "skipped" : "error";
  if (!answer.holds) return "unknown";
  return *answer.holds ? "holds" : "fails";
}

std::string Counted(int64_t count, absl::string_view noun) {
  const char* ending = absl::EndsWith(noun, "s") ? "es" : "s";
  return absl::StrCat(count, " ", noun, count == 1 ? "" : ending);
}

bool HadNothingToAnswer(const CheckReport& report) {
  return report.wanted_queries && report.result.error.ok() &&
         std::ranges::all_of(report.result.answers, IsSkipped);
}

// Why the search left queries open, or nothing.
std::string Reason(const CheckReport& report) {
  if (HadNothingToAnswer(report)) {
    return absl::StrCat("there is no E<> or A[] query to answer; try --query ",
                        report.model->outline ? "'E<> STATE'" : "'A[] not deadlock'",
                        ", or --no-queries to only read the model");
  }
  switch (report.result.ending) {
    case Ending::kMemoryLimit:
      return absl::StrCat("the search stopped at the memory limit of ", report.memory_limit >> 20,
                          " MiB; --memory-limit sets it");
    case Ending::kStopped:
      return "the search was interrupted";
    case Ending::kModelError:
      return "the search stopped at an error in the model";
    default:
      return "";
  }
}

struct ShownStep {
  int64_t time = 0;
  std::string action;
  std::string changes;
};

// Much of what the automata of statecharts do is nothing to their author.
std::vector<ShownStep> ShownSteps(const model::Model& model, const Trace& trace) {
  std::vector<ShownStep> steps;
  for (size_t i = 0; i < trace.steps.size(); ++i) {
    ShownStep step = {trace.steps[i].time, semantics::Describe(model, trace.steps[i].transition),
                      search::DescribeChanges(model, trace, i)};
    if (!step.action.empty() || !step.changes.empty()) steps.push_back(std::move(step));
  }
  return steps;
}

std::string TraceAsText(const model::Model& model, const Trace& trace) {
  const int64_t ticks = model::TicksPerShownUnit(model, trace.ticks_per_unit);
  std::string text;
  const auto add_line = [&](int64_t time, const std::string& event) {
    const std::string when = trace.timed ? semantics::FormatUnits(time, ticks) : "?";
    absl::StrAppendFormat(&text, "    at %-6s %s\n", when, event);
  };
  for (const auto& [time, action, changes] : ShownSteps(model, trace)) {
    add_line(time, absl::StrCat(action, action.empty() || changes.empty() ? "" : "; ", changes));
  }
  add_line(trace.end_time, "state: " + search::DescribeEnd(model, trace));
  return text;
}

Json TraceAsJson(const model::Model& model, const Trace& trace) {
  const auto unit = static_cast<double>(model::TicksPerShownUnit(model, trace.ticks_per_unit));
  const auto time = [&](int64_t ticks) {
    return trace.timed ? Json(static_cast<double>(ticks) / unit) : Json();
  };
  Json steps = Json::array();
  for (const ShownStep& step : ShownSteps(model, trace)) {
    steps.push_back(
        {{"time", time(step.time)}, {"action", step.action}, {"changes", step.changes}});
  }
  return {{"steps", steps},
          {"time", time(trace.end_time)},
          {"state", search::DescribeEnd(model, trace)}};
}

std::string Size(const model::Model& model, bool hybrid) {
  if (hybrid) {
    return absl::StrCat(Counted(std::ssize(model.processes), "instance"), ", ",
                        Counted(std::ssize(model.clocks) - 1, "variable"), ", ",
                        Counted(std::ssize(model.channels), "label"));
  }
  if (!model.outline) {
    return absl::StrCat(Counted(std::ssize(model.processes), "process"), ", ",
                        Counted(std::ssize(model.clocks) - 1, "clock"), ", ",
                        Counted(std::ssize(model.variables), "variable"), ", ",
                        Counted(std::ssize(model.channels), "channel"));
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
  return absl::StrCat(Counted(std::ssize(model.outline->processes), "object"), ", ",
                      Counted(states, "state"), ", ", Counted(transitions, "transition"), ", ",
                      Counted(std::ssize(timers), "timer"));
}

std::string AnswerAsText(const CheckReport& report, const model::Query& query,
                         const Answer& answer) {
  std::string text = absl::StrFormat("%-8s %s\n", Outcome(answer), query.text);
  if (IsSkipped(answer)) {
    const absl::string_view why = answer.error.message();
    absl::StrAppend(&text, "    ", why.substr(0, why.find('\n')), "\n");
  } else if (!answer.doubt.empty()) {
    absl::StrAppend(&text, "    ", answer.doubt, "\n");
  } else if (answer.approximate) {
    text += "    approximate: stopwatches make zones too large, so there is no answer\n";
  } else if (answer.holds && answer.trace && report.model->has_stopwatches) {
    text += "    stopwatches make the search approximate, but an exact run confirms this answer\n";
  }
  if (report.traces && answer.holds && answer.trace)
    text += TraceAsText(*report.model, *answer.trace);
  return text;
}

std::string ErrorAsText(const model::Model& model, const absl::Status& error,
                        const std::optional<Trace>& trace) {
  if (!trace) return std::string(error.message());
  return absl::StrCat(error.message(), "\n  It happens in or on leaving the last state of this ",
                      trace->timed ? "run:\n" : "path, which stopwatches may make impossible:\n",
                      absl::StripSuffix(TraceAsText(model, *trace), "\n"));
}

}  // namespace

int ExitCode(const CheckReport& report) {
  const auto any = [&](auto condition) {
    return std::ranges::any_of(report.result.answers, condition);
  };
  const search::Result& result = report.result;
  if ((!result.error.ok() && !result.error_is_approximate) || any(IsWrong)) return kExitUsage;
  if (any([](const Answer& answer) { return answer.holds == false; })) return kExitFail;
  const bool open = any([](const Answer& answer) { return !answer.holds && !IsSkipped(answer); });
  return open || HadNothingToAnswer(report) ? kExitInconclusive : kExitPass;
}

std::vector<std::string> Errors(const CheckReport& report) {
  const search::Result& result = report.result;
  std::vector<std::string> errors;
  for (const Answer& answer : result.answers) {
    if (IsWrong(answer)) errors.push_back(ErrorAsText(*report.model, answer.error, answer.trace));
  }
  if (!result.error.ok())
    errors.push_back(ErrorAsText(*report.model, result.error, result.error_trace));
  return errors;
}

std::string DescribeProgress(const search::Statistics& statistics) {
  return absl::StrCat("searching: ", statistics.discrete_states, " discrete states, ",
                      statistics.zones, " zones, ", statistics.waiting, " waiting, ",
                      statistics.bytes >> 20, " MiB");
}

std::string AsText(const CheckReport& report) {
  const model::Model& model = *report.model;
  const search::Result& result = report.result;
  std::string text = absl::StrCat(model.file, ": ", Size(model, report.hybrid), "\n");
  for (size_t i = 0; i < result.answers.size(); ++i) {
    text += AnswerAsText(report, model.queries[i], result.answers[i]);
  }
  if (result.statistics.discrete_states > 0) {
    absl::StrAppendFormat(&text, "Searched %s %s in %s, in %.2f s.\n",
                          result.ending == Ending::kExhausted ? "all" : "the first",
                          Counted(result.statistics.discrete_states, "discrete state"),
                          Counted(result.statistics.zones, "zone"), report.real_seconds);
  }
  if (const std::string reason = Reason(report); !reason.empty())
    absl::StrAppend(&text, "Incomplete: ", reason, ".\n");
  return text;
}

std::string AsJson(const CheckReport& report) {
  const model::Model& model = *report.model;
  const search::Result& result = report.result;
  Json queries = Json::array();
  for (size_t i = 0; i < result.answers.size(); ++i) {
    const Answer& answer = result.answers[i];
    Json query = {{"query", model.queries[i].text},
                  {"holds", answer.holds ? Json(*answer.holds) : Json()},
                  {"approximate", answer.approximate}};
    if (!answer.doubt.empty()) query["reason"] = answer.doubt;
    if (!answer.error.ok()) query[Outcome(answer)] = std::string(answer.error.message());
    if (answer.trace && (report.traces || !answer.holds))
      query["trace"] = TraceAsJson(model, *answer.trace);
    queries.push_back(query);
  }
  Json json = {{"queries", queries},
               {"discrete_states", result.statistics.discrete_states},
               {"zones", result.statistics.zones},
               {"exhaustive", report.wanted_queries && result.ending == Ending::kExhausted},
               {"real_seconds", report.real_seconds},
               {"warnings", model.warnings}};
  if (const std::string reason = Reason(report); !reason.empty()) json["reason"] = reason;
  if (!result.error.ok()) json["error"] = std::string(result.error.message());
  if (result.error_trace) json["trace"] = TraceAsJson(model, *result.error_trace);
  return Dump(json) + "\n";
}

std::string ErrorAsJson(const std::string& message) {
  return Dump({{"queries", Json::array()},
               {"discrete_states", 0},
               {"zones", 0},
               {"error", message}}) +
         "\n";
}

}  // namespace lockstep::cli
