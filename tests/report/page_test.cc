// Loads pages in Chromium, where checks.js uses them as a reader would. Starting a browser is slow,
// so all the pages are frames of one.
#include "tester/report/page/page.h"

#include <cmath>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tester/models/timed/uppaal/reader.h"
#include "tests/report/verification_pages.h"
#include "tests/support/support.h"

namespace lockstep::tests {
namespace {

namespace page = report::page;
using online::Direction;
using vclock::Duration;

// The same is in checks.js, as it should be shown.
const std::string kHostile =
    "</script><!--<script><img src=x onerror=alert(1)>\"'&amp;\x1b\xff@DATA@";

// An answer that is 1 ns late, after more nanoseconds than a double can count.
std::string LatePage() {
  const Duration asked((int64_t{1} << 57) + 1);
  const Duration due = asked + std::chrono::seconds(5);
  run::Report report = {.actions = {{Direction::kInput, "ping"}, {Direction::kOutput, "pong"}},
                        .seed = UINT64_MAX,
                        .events = {{Duration(0), {0}}, {Duration(7), {1}}, {asked, {0}}}};
  report.result = {.verdict = Verdict::kFail,
                   .reason = "pong came 1ns late",
                   .time = due,
                   .inputs = 2,
                   .outputs = 1,
                   .cause = online::Cause::kLateOutput,
                   .allowances = {{"pong", asked + std::chrono::seconds(2), due}},
                   .deadline = due,
                   .late_output = online::Event{due + Duration(1), {1}}};
  return page::AsHtml({.title = "late", .run = page::RunData(report)});
}

// More events than a page keeps, each with a signal. The last is outside its envelope.
std::string SignalsPage() {
  run::Report report = {.actions = {{.direction = Direction::kOutput,
                                     .channel = "reading",
                                     .bounds = {{.name = "temperature"}}}}};
  for (size_t step = 0; step < page::kMostEvents + 5; ++step) {
    const double value = 10 * std::sin(step / 5000.0) + std::sin(step / 3.0);
    const double floor = std::floor(10 * std::sin(step / 5000.0));
    report.events.push_back(
        {std::chrono::seconds(step), {0, {}, {{value, value}}}, {}, {{floor - 2, floor + 3}}});
  }
  report.events.back().action.signals = {{15, 15}};
  report.result = {.verdict = Verdict::kFail,
                   .reason = "the reading is too high",
                   .time = report.events.back().time,
                   .outputs = report.events.size()};
  return page::AsHtml({.title = "signals", .run = page::RunData(report)});
}

std::string HostilePage(const Scratch& folder) {
  model::Model model =
      uppaal::ReadModelFile(folder.Write("model.xta", R"(process P() { state A, B, C; init A;
          trans A -> B {}, B -> A {}, B -> B {}, B -> C {}; } system P;)"),
                            {})
          .value();
  model::Process& process = model.processes[0];
  process.name = process.locations[1].name = process.edges[0].guard_text = kHostile;
  run::Report report = {.actions = {{Direction::kOutput, kHostile, {}, {kHostile}}},
                        .notes = {kHostile},
                        .error_lines = {kHostile},
                        .repeat = {kHostile},
                        .unrepeatable = kHostile,
                        .events = {{Duration(5), {0, {1}}}}};
  report.result = {.verdict = Verdict::kFail,
                   .reason = kHostile,
                   .time = Duration(5),
                   .allowed = {kHostile},
                   .states = {kHostile},
                   .locations = {{1}},
                   .allowances = {{kHostile, Duration(9)}},
                   .partial_overlaps = {kHostile}};
  report.shrunk = {.found = true, .result = report.result, .events = report.events};
  return page::AsHtml({.title = kHostile,
                       .drawing = page::Drawing(model),
                       .run = page::RunData(report),
                       .coverage = {{{true, true, false, false}}},
                       .plots = {{kHostile, {{kHostile, {{Duration(1), 1}}}}}}});
}

std::string PlotsPage() {
  page::Plot plot = {.title = "Clock error (ticks)"};
  for (int node = 0; node < 4; ++node) {
    page::Series& series = plot.series.emplace_back(absl::StrCat("node ", node));
    for (int step = 0; step < 200; ++step) {
      series.samples.push_back({std::chrono::seconds(step), (node - 1.5) * (step % 40) / 20});
    }
    series.samples[9].value = NAN;
  }
  const run::Report report = {
      .result = {.reason = "the nodes stayed in step", .time = std::chrono::seconds(200)}};
  return page::AsHtml({.title = "plots", .run = page::RunData(report), .plots = {plot}});
}

TEST(Page, WorksInChromium) {
  const Scratch folder;
  folder.Write("late.html", LatePage());
  folder.Write("signals.html", SignalsPage());
  folder.Write("hostile.html", HostilePage(folder));
  folder.Write("plots.html", PlotsPage());
  folder.Write("verified.html", VerifiedPage());
  folder.Write("named.html", PageWithEveryName(kHostile));
  folder.Write("uml.html", RandomChartsPage(statechart::Chart::Semantics::kUml));
  folder.Write("scxml.html", RandomChartsPage(statechart::Chart::Semantics::kScxml));
  ASSERT_TRUE(ExitedWith(Lockstep({"demo", "lamp", "--report", folder.Path("lamp.html")}), 0));
  ASSERT_TRUE(ExitedWith(Lockstep({"demo", "lamp", "--fault", "twitchy", "--for", "20s", "--runs",
                                   "30", "--host-ids", "--report", folder.Path("campaign.html")}),
                         1));
  std::string frames;
  const Words names = {"late",     "signals",  "hostile", "plots", "lamp",
                       "campaign", "verified", "named",   "uml",   "scxml"};
  for (const std::string& name : names) {
    absl::StrAppend(&frames, "<iframe width=1200 id=", name, " src=", name, ".html></iframe>");
    // Bazel keeps these, for whoever wants to look at them.
    if (const char* kept = std::getenv("TEST_UNDECLARED_OUTPUTS_DIR")) {
      Execute({"cp", folder.Path(name + ".html"), kept});
    }
  }
  folder.Write("checks.js", ReadFile(DataPath("tests/report/checks.js")));
  const std::string all = folder.Write(
      "all.html", "<!doctype html><meta charset=utf-8><script src=checks.js></script>" + frames);

  const Completed outcome =
      Execute({"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
               "--disable-background-networking", "--disable-component-update",
               "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-dev-shm-usage",
               "--allow-file-access-from-files", "--enable-logging=stderr",
               "--user-data-dir=" + folder.Path("profile"), "--dump-dom", "file://" + all},
              {.environment = {"HOME=" + folder.path()}, .limit_seconds = 240});
  ASSERT_TRUE(ExitedWith(outcome, 0));
  for (const std::string& name : names) EXPECT_TRUE(Contains(outcome.out, name + ": ok\n"));
  // A script's error is logged like this, and so is anything that the page tries to fetch.
  EXPECT_FALSE(absl::StrContains(outcome.err, ":CONSOLE")) << outcome.err;
}

}  // namespace
}  // namespace lockstep::tests
