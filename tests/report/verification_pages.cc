#include "tests/report/verification_pages.h"

#include "tester/models/statechart/core/names.h"
#include "tester/models/statechart/testing/random_design.h"
#include "tester/models/statechart/testing/sketch.h"
#include "tester/report/page/verification.h"

namespace lockstep::tests {
namespace {

namespace verify = statechart::verify;

statechart::Design ClientAndServer() {
  return statechart::Sketch(R"(
inputs go
chart Client
  state Idle
  state Waiting
  state Lost
  Idle -> Waiting : go / send ask to Server
  Waiting -> Lost : nak
chart Server
  state Ready
  state Up
    state Busy
  Ready -> Busy : ask
  Up -> Ready : after(5s))")
      .value();
}

verify::Result Deadlock(const statechart::Design& design) {
  using enum verify::TraceStep::Stimulus;
  const int ask = statechart::FindNamed(design.events, "ask");
  const verify::Trace trace = {.steps = {{.object = 0, .label = "start", .states = {0}},
                                         {.object = 1, .label = "start", .states = {0}},
                                         {.object = 0,
                                          .stimulus = kEvent,
                                          .label = "go",
                                          .transitions = {0},
                                          .sent = {{ask, 1}},
                                          .remarks = {"n = 1"},
                                          .states = {1}},
                                         {.object = 1,
                                          .stimulus = kEvent,
                                          .label = "go",
                                          .reaction = verify::TraceStep::Reaction::kIgnored,
                                          .states = {0}},
                                         {.object = 1,
                                          .stimulus = kEvent,
                                          .label = "ask",
                                          .sender = 0,
                                          .sent_in = 2,
                                          .transitions = {0},
                                          .states = {1, 2}},
                                         {.object = 1,
                                          .stimulus = kTimeout,
                                          .label = "after 5s",
                                          .transitions = {1},
                                          .states = {0}}},
                               .ending = "deadlock: nothing can happen any more"};
  const verify::Trace loop = {.steps = std::vector(600, trace.steps.back()), .cycle = 598};
  return {.verdict = Verdict::kFail,
          .reason = "the design can deadlock",
          .checks = {{.name = "reach Ready", .trace = loop},
                     {.name = "no deadlock",
                      .verdict = Verdict::kFail,
                      .findings = {{"sketch:5", "Client waits"}},
                      .trace = trace}},
          .unreachable = {{.vertices = {2}, .transitions = {1}}, {}}};
}

}  // namespace

std::string VerifiedPage() {
  const statechart::Design design = ClientAndServer();
  return report::page::VerificationHtml(design, Deadlock(design), "lockstep verify sketch");
}

std::string PageWithEveryName(const std::string& name) {
  statechart::Design design = ClientAndServer();
  verify::Result result = Deadlock(design);
  design.files = design.warnings = result.assumptions = {name};
  statechart::Chart& chart = design.charts[0];
  chart.name = chart.vertices[1].name = chart.vertices[1].label = design.objects[0].name = name;
  chart.transitions[0].guard.text.text = name;
  for (statechart::Event& event : design.events) event.name = name;
  verify::Check& check = result.checks[1];
  result.reason = check.name = check.findings[0].text = check.trace->ending = name;
  check.trace->steps[2].label = check.trace->steps[2].remarks[0] = name;
  result.unreachable.clear();
  return report::page::VerificationHtml(design, result, name);
}

std::string RandomChartsPage(statechart::Chart::Semantics semantics) {
  return report::page::VerificationHtml(
      statechart::RandomDesign(1, {.semantics = semantics, .charts = 10, .states = 10}), {});
}

}  // namespace lockstep::tests
