#include "tester/report/run.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tester/report/format.h"
#include "tester/report/statistics.h"
#include "tester/run/network_summary.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/wording.h"

namespace lockstep::report {
namespace {

using net::Fate;
using run::Covered;
using run::Replayed;
using run::Report;
using run::Shrunk;

constexpr size_t kShrunkEventsShown = 40;

// A section after an empty line.
std::string Paragraph(const std::string& heading, const Lines& lines) {
  return lines.empty() ? "" : "\n" + Section(heading, lines);
}

Lines EventLines(const Report& report, std::span<const online::Event> events) {
  size_t width = 0;
  for (const online::Event& event : events) {
    width = std::max(width, vclock::FormatDuration(event.time).size());
  }
  Lines lines;
  for (const online::Event& event : events) {
    const bool input =
        report.actions[event.action.declaration].direction == online::Direction::kInput;
    lines.push_back(absl::StrFormat("%-*s  %-6s  %s", width, vclock::FormatDuration(event.time),
                                    input ? "input" : "output",
                                    online::Label(report.actions, event.action)));
    if (event.order == online::Order::kAtOnce) lines.back() += "  (before the program ran)";
  }
  return lines;
}

std::string NetworkText(const run::NetworkSummary& network) {
  const net::Tally& total = network.total;
  std::string summary = absl::StrCat("Nodes: ", network.clocks.size(), ". Frames: ", total.sent,
                                     " sent, ", total.count(Fate::kReceived), " received");
  for (const Fate fate : net::kFates) {
    if (fate == Fate::kReceived || total.count(fate) == 0) continue;
    absl::StrAppend(&summary, ", ", total.count(fate), " missed (", net::Name(fate), ")");
  }
  summary += ".\n";
  if (network.beats) {
    absl::StrAppend(&summary, "The nodes' beats were at most ",
                    vclock::FormatDuration(network.beats->widest_spread()), " apart.\n");
  }
  return summary;
}

std::string Totals(const Report& report) {
  const online::Result& result = report.result;
  std::string text = report.statistics ? StatisticsText(*report.statistics) : "";
  if (!result.method.empty()) {
    absl::StrAppend(
        &text, "Followed the model with ", result.method,
        result.approximate ? ", approximately: a fault may have passed.\n" : ", exactly.\n");
  }
  if (const Covered& covered = report.covered; covered.locations_total > 0) {
    absl::StrAppendFormat(&text, "Covered %d of %s and %d of %s.\n", covered.edges,
                          vclock::Plural(covered.edges_total, covered.words.edge),
                          covered.locations,
                          vclock::Plural(covered.locations_total, covered.words.location));
  }
  const std::string events =
      vclock::Plural(result.inputs, "input") + " and " + vclock::Plural(result.outputs, "output");
  const bool unmonitored = report.network && report.actions.empty();
  absl::StrAppendFormat(&text, "%s in %.2fs of real time, ", unmonitored ? "Ran" : events,
                        Seconds(report.real_time));
  if (!report.replayed) return absl::StrCat(text, "with seed ", report.seed, ".\n");
  const Replayed& log = *report.replayed;
  absl::StrAppend(&text, "from ", log.path, ".\n");
  if (log.torn_line != 0) {
    absl::StrAppend(&text, "Line ", log.torn_line, " of the log is cut short, and was left out.\n");
  }
  if (!log.recorded) return text + "The log has no verdict, so it may be incomplete.\n";
  if (*log.recorded == result.verdict) return text;
  return absl::StrCat(text, "The log's own verdict is ", Name(*log.recorded), ".\n");
}

std::string ShrunkEvents(const Report& report, const Shrunk& shrunk) {
  const size_t shown = std::min(shrunk.events.size(), kShrunkEventsShown);
  Lines lines = EventLines(report, std::span(shrunk.events).last(shown));
  if (const uint64_t all = shrunk.result.inputs + shrunk.result.outputs; all > shown) {
    lines.insert(lines.begin(), "(" + vclock::Plural(all - shown, "earlier event") + ")");
  }
  lines.push_back("FAIL: " + shrunk.result.reason + ".");
  const char* stop = shrunk.stop == Shrunk::Stop::kBudget        ? ", which used up the budget"
                     : shrunk.stop == Shrunk::Stop::kInterrupted ? ", until interrupted"
                                                                 : "";
  return Paragraph(absl::StrCat("Shrunk to ", vclock::Plural(shrunk.result.inputs, "input"), " in ",
                                vclock::Plural(shrunk.reruns, "rerun"), stop),
                   lines);
}

std::string WhyNotShrunk(const Shrunk& shrunk) {
  if (shrunk.stop == Shrunk::Stop::kInterrupted) return "shrinking was interrupted";
  if (shrunk.stop == Shrunk::Stop::kBudget) return "the run is too long for the budget";
  return absl::StrCat("the failure did not repeat in ", vclock::Plural(shrunk.reruns, "rerun"),
                      " with the same seed, so the program is flaky");
}

std::string ShrunkAsText(const Report& report) {
  if (!report.shrunk) return "";
  const Shrunk& shrunk = *report.shrunk;
  if (!shrunk.found) return "\nNot shrunk: " + WhyNotShrunk(shrunk) + ".\n";
  std::string text = ShrunkEvents(report, shrunk) + "\n";
  if (!shrunk.original_repeated) {
    text += "The same seed did not give exactly the same failure again.\n";
  }
  if (shrunk.repeated) {
    text += *shrunk.repeated ? "A rerun repeated the shrunk run exactly.\n"
                             : "A rerun did not repeat the shrunk run exactly.\n";
  }
  if (shrunk.repeat.empty()) return absl::StrCat(text, "Its inputs: ", shrunk.inputs, "\n");
  return absl::StrCat(text, "To repeat the shrunk run: ", vclock::ShellLine(shrunk.repeat), "\n");
}

Json ShrunkAsJson(const Shrunk& shrunk) {
  Json json = {{"stop", WordFor(shrunk.stop, {"done", "budget", "interrupted", "not-repeated"})},
               {"reruns", shrunk.reruns},
               {"original_repeated", shrunk.original_repeated}};
  if (!shrunk.found) return json;
  json["reason"] = shrunk.result.reason;
  json["inputs"] = shrunk.result.inputs;
  json["outputs"] = shrunk.result.outputs;
  json["virtual_seconds"] = Seconds(shrunk.result.time);
  json["input_list"] = shrunk.inputs;
  json["repeat"] = vclock::ShellLine(shrunk.repeat);
  json["repeated"] = OrNull(shrunk.repeated);
  return json;
}

void AddTally(const net::Tally& tally, Json& json) {
  json["sent"] = tally.sent;
  for (const Fate fate : net::kFates) {
    Json& parent = fate == Fate::kReceived ? json : json["missed"];
    parent[absl::StrReplaceAll(net::Name(fate), {{"-", "_"}})] = tally.count(fate);
  }
}

void AddNetwork(const run::NetworkSummary& network, Json& json) {
  AddTally(network.total, json);
  if (network.beats) json["beat_spread_seconds"] = Seconds(network.beats->widest_spread());
  if (network.failed_node) json["failed_node"] = *network.failed_node;
  for (int node = 0; const net::NodeClock& clock : network.clocks) {
    Json entry = {{"drift_ppm", static_cast<double>(clock.drift) / 1e3},
                  {"offset_seconds", Seconds(clock.offset)},
                  {"boot_seconds", Seconds(clock.boot)}};
    AddTally(network.tallies[node++], entry);
    json["nodes"].push_back(std::move(entry));
  }
}

}  // namespace

std::string AsText(const Report& report) {
  const online::Result& result = report.result;
  const std::string verdict = Headline(result.verdict, result.reason) + ".\n" +
                              (report.network ? NetworkText(*report.network) : "");
  if (result.verdict == Verdict::kPass) {
    return absl::StrCat(verdict, Paragraph("Notes", report.caveats),
                        report.caveats.empty() ? "" : "\n", Totals(report));
  }
  return absl::StrCat(
      verdict, Paragraph("Last events", EventLines(report, result.last_events)),
      Paragraph("The model allowed", result.allowed),
      Paragraph("The model could be in", result.states),
      Paragraph("Signals that were partly outside their bounds", result.partial_overlaps),
      Paragraph("Notes", report.notes),
      Paragraph("The program's standard error ended with", report.error_lines), "\n",
      Totals(report),
      report.repeat.empty() ? "" : "To repeat this run: " + vclock::ShellLine(report.repeat) + "\n",
      MayNotRepeat("This run", report.unrepeatable), ShrunkAsText(report));
}

std::string AsJson(const Report& report) {
  const online::Result& result = report.result;
  Json json = {{"verdict", Name(result.verdict)},
               {"reason", result.reason},
               {"seed", report.seed},
               {"inputs", result.inputs},
               {"outputs", result.outputs},
               {"virtual_seconds", Seconds(result.time)},
               {"real_seconds", Seconds(report.real_time)},
               {"repeat", vclock::ShellLine(report.repeat)},
               {"unrepeatable", UnlessEmpty(report.unrepeatable)}};
  if (result.verdict != Verdict::kPass) {
    json["allowed"] = result.allowed;
    json["states"] = result.states;
    json["notes"] = report.notes;
    json["stderr"] = report.error_lines;
  } else if (!report.caveats.empty()) {
    json["notes"] = report.caveats;
  }
  if (!result.partial_overlaps.empty()) json["partial_overlaps"] = result.partial_overlaps;
  if (!result.method.empty()) {
    json["method"] = result.method;
    json["approximate"] = result.approximate;
  }
  if (const Covered& covered = report.covered; covered.locations_total > 0) {
    json["coverage"] = {{"edges", covered.edges},
                        {"edges_total", covered.edges_total},
                        {"locations", covered.locations},
                        {"locations_total", covered.locations_total}};
  }
  if (report.statistics) json["statistics"] = StatisticsJson(*report.statistics);
  if (report.shrunk) json["shrunk"] = ShrunkAsJson(*report.shrunk);
  if (const std::optional<Replayed>& log = report.replayed) {
    json["recorded_verdict"] = log->recorded ? Json(Name(*log->recorded)) : Json();
    if (log->torn_line != 0) json["torn_line"] = log->torn_line;
  }
  if (report.network) AddNetwork(*report.network, json);
  return JsonLine(json);
}

}  // namespace lockstep::report
