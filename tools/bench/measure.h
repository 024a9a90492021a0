// tools/bench/ holds the benchmarks that `./dev bench` runs. Each figure stands beside a baseline
// from the same run, since machines differ more than versions do. A benchmark fails when a result
// is wrong; a target that it misses is only shown.
#ifndef TOOLS_BENCH_MEASURE_H_
#define TOOLS_BENCH_MEASURE_H_

#include <string>
#include <vector>

#include "vclock/base/subprocess.h"

namespace lockstep::bench {

using subprocess::Completed;
using subprocess::Words;
using subprocess::operator+;

// The words of `lockstep run FLAGS -- COMMAND`.
Words InWorld(const Words& command, const Words& flags = {});

// Keeps a command to one CPU, the same for every command.
subprocess::Options OnOneCpu();

double Median(std::vector<double> values);

// Three digits and a unit: "12.3 us".
std::string FormatSeconds(double seconds);

class Report {
 public:
  // The arguments name the rows to measure; none means all.
  Report(int count, char** arguments) : wanted_(arguments + 1, arguments + count) {}

  bool Wants(const std::string& row) const;

  static void Row(const std::string& name, const std::string& figure, const std::string& target,
                  const std::string& remark);

  // The text for a row's target: "at most 8 F: met".
  std::string Target(const std::string& text, bool met);

  // Shows the outcome, and fails the benchmark, unless it is right.
  bool Require(bool right, const Words& command, const Completed& outcome);

  // Prints the totals and returns the exit code.
  int Finish() const;

 private:
  Words wanted_;
  int met_ = 0;
  int missed_ = 0;
  int wrong_ = 0;
};

}  // namespace lockstep::bench

#endif  // TOOLS_BENCH_MEASURE_H_
