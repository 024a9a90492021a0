// page/ shows a run, a campaign or a verification (verification.h) as one HTML file, which can be
// mailed or kept by CI, and so loads nothing from a network. The C++ side only turns the result and
// its model into JSON. The scripts beside it, which the build joins into the page, lay it out and
// draw it in the browser, where a run of many events can be zoomed and need not be drawn whole.
// Names and messages come from the user's files and programs, so they enter the document only as
// text (dom.js), never as markup. docs/report.md describes the page.
#ifndef TESTER_REPORT_PAGE_PAGE_H_
#define TESTER_REPORT_PAGE_PAGE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "tester/models/timed/model/model.h"
#include "tester/online/result.h"
#include "tester/run/report.h"
#include "vclock/page/instant.h"

namespace lockstep::report::page {

// A page shows the last so many events of a run.
inline constexpr size_t kMostEvents = 100'000;

struct Sample {
  vclock::Duration time{};
  double value = 0;  // One that is not finite is left out.
};

struct Series {
  std::string name;
  std::vector<Sample> samples;  // In order of time.
};

// Is drawn on the run's timeline.
struct Plot {
  std::string title;  // With the unit, as in "Clock error (ticks)".
  std::vector<Series> series;
};

// It has a run, a campaign or both, and any other part may be left empty. The three that are JSON
// objects can be made in one process and shown by another.
struct Content {
  std::string title;
  std::string drawing;   // From Drawing().
  std::string run;       // From RunData().
  std::string campaign;  // From report/campaign.cc. Then `run` is one of its runs.
  online::Coverage coverage;
  std::vector<Plot> plots;  // Of the run.
};

std::string Drawing(const model::Model& model);

// A run with no model needs only its result's verdict, reason and time.
std::string RunData(const run::Report& report);

std::string AsHtml(const Content& content);

// Hands the template of a page its data, as JSON that its scripts read.
std::string WithData(absl::string_view page, absl::string_view json);

}  // namespace lockstep::report::page

#endif  // TESTER_REPORT_PAGE_PAGE_H_
