// demo/ finds the demos and puts one together. A demo is a folder NAME with NAME.toml, its model,
// its program and demo.txt, whose format is in docs/demos.md. Faults and scenarios only change
// which files and which command are used, so a demo is run like any other test, and needs no code
// here.
#ifndef TESTER_RUN_DEMO_DEMO_H_
#define TESTER_RUN_DEMO_DEMO_H_

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tester/spec/spec.h"
#include "tester/spec/topology.h"

namespace lockstep::demo {

// A fault or a scenario, and what it changes.
struct Variant {
  std::string description;
  std::filesystem::path spec;
  std::filesystem::path topology;
  std::filesystem::path model;
  std::filesystem::path design;  // To verify, in place of a test.
  std::vector<std::string> command;
  std::vector<std::string> arguments;

  // Each reads its file, and then makes the other changes.
  absl::StatusOr<spec::Spec> ReadSpec() const;
  absl::StatusOr<net::Topology> ReadTopology() const;
};

using Variants = std::map<std::string, Variant>;

struct Demo {
  std::filesystem::path folder;
  std::string summary;
  std::string about;
  std::filesystem::path design;    // To verify before the test, unless a variant is chosen.
  std::filesystem::path searched;  // A program to search for races, in place of a test.
  std::map<std::string, std::string> packages;  // By the program that is needed.
  Variants faults;
  Variants scenarios;
  absl::Status error;
};

// By name. They are beside an installed executable, or among the runfiles of one that Bazel has
// built.
std::map<std::string, Demo> FindDemos();

struct Choice {
  std::string name;
  std::optional<std::string> scenario;
  std::optional<std::string> fault;
};

// What the scenario changes, and then the fault.
struct Chosen {
  Variant changes;
  std::string introduction;
  std::vector<std::string> invocation;  // The words after "lockstep" that choose it.
  std::filesystem::path verified_first;
  std::vector<std::string> searched;  // A command to search for races, in place of a test.
};

// Also refuses a demo whose programs are not installed.
absl::StatusOr<Chosen> Choose(const std::map<std::string, Demo>& demos, const Choice& choice);

}  // namespace lockstep::demo

#endif  // TESTER_RUN_DEMO_DEMO_H_
