#include "tester/models/statechart/verify/report.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tester/models/statechart/verify/trace.h"
#include "vclock/base/terminal.h"

namespace lockstep::statechart::verify {
namespace {

using vclock::OnOneLine;

constexpr size_t kMostRowsShown = 200;
constexpr size_t kMostRemarksShown = 20;

size_t WidthOf(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

// "go: Idle -> Busy; sends ack to panel".
std::string Caption(const Design& design, const TraceStep& row, const std::vector<int>& before) {
  const Chart& chart = design.ChartOf(row.object);
  std::vector<std::string> parts;
  const std::string from = DescribeStates(chart, before);
  const std::string to = DescribeStates(chart, row.states);
  if (row.reaction != TraceStep::Reaction::kFired) {
    const char* fate = row.reaction == TraceStep::Reaction::kDeferred ? "deferred" : "ignored";
    parts.push_back(to.empty() ? fate : absl::StrCat(fate, " in ", to));
  } else if (row.stimulus == TraceStep::Stimulus::kStart || before == row.states) {
    if (!to.empty()) parts.push_back("in " + to);
  } else {
    parts.push_back(to.empty() ? "leaves " + from : absl::StrCat(from, " -> ", to));
  }
  size_t said = 0;
  const auto remark_up_to = [&](size_t end) {
    while (said < end) parts.push_back(row.remarks[said++]);
  };
  for (const auto& [event, object, remarks_before] : row.sent) {
    remark_up_to(remarks_before);
    const std::string& name = design.events[event].name;
    parts.push_back(object == kNone ? "broadcasts " + name
                                    : "sends " + name + " to " + design.objects[object].name);
  }
  remark_up_to(row.remarks.size());
  if (const size_t count = parts.size(); count > kMostRemarksShown) {
    parts.resize(kMostRemarksShown);
    parts.push_back(absl::StrCat("and ", count - kMostRemarksShown, " more"));
  }
  const bool is_start = row.stimulus == TraceStep::Stimulus::kStart;
  const char* joint = parts.empty() ? "" : !is_start ? ": " : to.empty() ? "; " : " ";
  return OnOneLine((is_start ? "starts" : row.label) + joint + absl::StrJoin(parts, "; "));
}

// The columns of a message sequence chart. Captions stand to their right, which keeps it narrow.
class Lifelines {
 public:
  Lifelines(const Design& design, const Trace& trace) {
    for (const TraceStep& row : trace.steps) {
      columns_[row.object] = 0;
      if (row.stimulus == TraceStep::Stimulus::kEvent) columns_[row.sender] = 0;
    }
    for (auto& [object, column] : columns_) {
      const std::string name =
          object == kNone ? "(outside)" : OnOneLine(design.objects[object].name);
      column = empty_.size() + (std::max<size_t>(WidthOf(name), 1) - 1) / 2;
      const size_t width = std::max<size_t>(WidthOf(name), 3) + 2;
      heading_ += name + std::string(width - WidthOf(name), ' ');
      empty_.append(width, ' ')[column] = '|';
    }
  }

  std::string heading() const { return std::string(absl::StripTrailingAsciiWhitespace(heading_)); }
  const std::string& empty() const { return empty_; }

  std::string Row(const TraceStep& row) const {
    std::string line = empty_;
    const size_t to = columns_.at(row.object);
    if (row.stimulus == TraceStep::Stimulus::kEvent && row.sender != row.object) {
      const size_t from = columns_.at(row.sender);
      for (size_t i = std::min(from, to); i < std::max(from, to); ++i) line[i] = '-';
      line[from] = '+';
      line[from < to ? to - 1 : to + 1] = from < to ? '>' : '<';
    }
    line[to] = '*';
    return line;
  }

 private:
  std::map<int, size_t> columns_;  // By object, with kNone for the outside.
  std::string heading_;
  std::string empty_;
};

}  // namespace

std::string AsText(const Design& design, const Trace& trace) {
  const Lifelines lifelines(design, trace);
  const size_t rows = trace.steps.size();
  const size_t left_out = rows - std::min(rows, kMostRowsShown);
  std::string text = lifelines.heading() + "\n";
  std::vector<std::vector<int>> states(design.objects.size());
  if (left_out > 0) {
    absl::StrAppend(&text, lifelines.empty(), "(", left_out, " steps, which --json lists)\n");
  }
  for (size_t i = 0; i < rows; ++i) {
    const TraceStep& row = trace.steps[i];
    if (trace.cycle == i) absl::StrAppend(&text, lifelines.empty(), "-- for ever from here:\n");
    if (i >= left_out) {
      absl::StrAppend(&text, lifelines.Row(row), Caption(design, row, states[row.object]), "\n");
    }
    states[row.object] = row.states;
  }
  if (!trace.ending.empty() || trace.cycle == rows) {
    absl::StrAppend(&text, lifelines.empty(), "-- ",
                    trace.ending.empty() ? "nothing more happens" : OnOneLine(trace.ending), "\n");
  }
  return text;
}

}  // namespace lockstep::statechart::verify
