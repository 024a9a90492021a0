// tools/bench/ holds the benchmarks that `./dev bench` runs. Each figure stands beside a baseline
// from the same run, since machines differ more than versions do. A benchmark fails when a result
// is wrong; a target that it misses is only shown. Each is a program that defines Benchmark(), and
// shares main() and the score with the others through this header.
#ifndef TOOLS_BENCH_MEASURE_H_
#define TOOLS_BENCH_MEASURE_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "vclock/base/subprocess.h"

namespace lockstep::bench {

using subprocess::Completed;
using subprocess::Words;
using subprocess::operator+;

inline constexpr const char* kLockstep = "tools/lockstep/lockstep";

// `rows` are the program's arguments, which name the rows to measure; none means all.
void Benchmark(const Words& rows);
bool Wants(const std::string& row);

void Row(const std::string& name, const std::string& figure, const std::string& target,
         const std::string& remark);

// The text for a row's target: "at most 8 F: met".
std::string Target(const std::string& text, bool met);

// Shows the outcome, and fails the benchmark, unless it is right.
bool Require(bool right, const Words& command, const Completed& outcome);

// Runs a command, and requires that it ends with `exit_code` and prints `part`.
Completed Checked(const Words& command, const subprocess::Options& options = {}, int exit_code = 0,
                  const std::string& part = "");

// The words of `lockstep run FLAGS -- COMMAND`.
Words InWorld(const Words& command, const Words& flags = {});

// Keeps a command to one CPU, the same for every command.
subprocess::Options OnOneCpu();

// A path in a folder that lasts as long as the benchmark.
std::string ScratchPath(const std::string& name);

// F, the unit of most figures, is a futex round trip on one CPU. This times a whole command that
// makes so many.
double FutexSeconds(int trips);

// Prints F, with the note after it, and keeps it for the two below.
void SetF(double seconds, const std::string& note = "");
double F();
std::string InF(double seconds);  // "12.3 us = 4.10 F".

// The most memory that the command's own process had. It must succeed.
long PeakKib(const Words& command, const subprocess::Options& options = {});

double Median(std::vector<double> values);

// Of so many runs, which are numbered from 0. It is 0 as soon as one has a wrong result.
double MedianOf(int runs, absl::FunctionRef<double(int)> run);

// Three digits and a unit: "12.3 us".
std::string FormatSeconds(double seconds);

}  // namespace lockstep::bench

#endif  // TOOLS_BENCH_MEASURE_H_
