#include "tools/bench/measure.h"

#include <sched.h>

#include <algorithm>
#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace lockstep::bench {

Words InWorld(const Words& command, const Words& flags) {
  return Words{"tools/lockstep/lockstep", "run"} + flags + Words{"--"} + command;
}

subprocess::Options OnOneCpu() {
  static const int kCpu = sched_getcpu();
  const auto pin = [] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(kCpu, &one);
    sched_setaffinity(0, sizeof one, &one);
  };
  return {.limit_seconds = 120, .before_exec = pin};
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

std::string FormatSeconds(double seconds) {
  if (seconds < 999.5e-9) return absl::StrFormat("%.3g ns", seconds * 1e9);
  if (seconds < 999.5e-6) return absl::StrFormat("%.3g us", seconds * 1e6);
  if (seconds < 999.5e-3) return absl::StrFormat("%.3g ms", seconds * 1e3);
  return absl::StrFormat("%.3g s", seconds);
}

bool Report::Wants(const std::string& row) const {
  return wanted_.empty() || std::ranges::count(wanted_, row) > 0;
}

void Report::Row(const std::string& name, const std::string& figure, const std::string& target,
                 const std::string& remark) {
  std::cout << absl::StrFormat("%-11s %-19s %-31s %s", name, figure, target, remark) << std::endl;
}

std::string Report::Target(const std::string& text, bool met) {
  ++(met ? met_ : missed_);
  return text + (met ? ": met" : ": MISSED");
}

bool Report::Require(bool right, const Words& command, const Completed& outcome) {
  if (!right) {
    ++wrong_;
    std::cout << "WRONG: " << absl::StrJoin(command, " ") << ": " << outcome << std::flush;
  }
  return right;
}

int Report::Finish() const {
  std::cout << met_ << " targets met, " << missed_ << " missed, " << wrong_ << " wrong results\n";
  return wrong_ > 0;
}

}  // namespace lockstep::bench
