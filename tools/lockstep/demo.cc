// `lockstep demo`. A demo is a folder NAME with NAME.toml, its model, its program and demo.txt,
// whose first line sums it up and whose other lines each name and describe a seeded fault.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tools/lockstep/test.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

struct Demo {
  fs::path spec;
  std::string summary;
  std::map<std::string, std::string> faults;
};

struct DemoOptions {
  std::string name;
  std::optional<std::string> fault;
  TestOptions test;
};

Demo ReadDemo(const fs::path& folder) {
  Demo demo = {.spec = folder / (folder.filename().string() + ".toml")};
  std::ifstream text(folder / "demo.txt");
  std::getline(text, demo.summary);
  for (std::string name; text >> name >> std::ws;) std::getline(text, demo.faults[name]);
  return demo;
}

// They are beside an installed executable, or among the runfiles of one that Bazel has built.
std::map<std::string, Demo> FindDemos() {
  std::error_code missing;
  const fs::path executable = fs::read_symlink("/proc/self/exe", missing);
  std::map<std::string, Demo> demos;
  for (const fs::path& root : {executable.parent_path().parent_path() / "share/lockstep/demos",
                               fs::path(executable.string() + ".runfiles/lockstep/demos")}) {
    for (const fs::path& folder : fs::directory_iterator(root, missing)) {
      if (!fs::exists(folder / "demo.txt", missing)) continue;
      demos.emplace(folder.filename(), ReadDemo(folder));
    }
  }
  return demos;
}

template <typename Map>
std::string Names(const Map& map) {
  return absl::StrJoin(map, ", ", [](std::string* out, const auto& one) { *out += one.first; });
}

void List(const std::map<std::string, Demo>& demos) {
  for (const auto& [name, demo] : demos) {
    absl::PrintF("%s  %s\n", name, demo.summary);
    for (const auto& [fault, effect] : demo.faults) {
      absl::PrintF("  --fault %-10s %s\n", fault, effect);
    }
    absl::PrintF("  Its files are in %s\n\n", demo.spec.parent_path().string());
  }
  absl::PrintF("Run one with: lockstep demo NAME [--fault FAULT]\n");
}

std::vector<std::string> DemoNames(const std::vector<std::string>& /*arguments*/) {
  std::vector<std::string> names;
  for (const auto& [name, demo] : FindDemos()) names.push_back(name);
  return names;
}

// Those of every demo, until one has been named.
std::vector<std::string> FaultNames(const std::vector<std::string>& arguments) {
  std::vector<std::string> names;
  for (const auto& [name, demo] : FindDemos()) {
    if (!arguments.empty() && arguments.front() != name) continue;
    for (const auto& [fault, effect] : demo.faults) names.push_back(fault);
  }
  return names;
}

int RunDemo(const DemoOptions& options) {
  const std::map<std::string, Demo> demos = FindDemos();
  if (demos.empty()) return Refuse("the demos are missing from share/lockstep/demos");
  if (options.name.empty()) {
    if (options.fault) return Refuse("--fault needs the name of a demo: " + Names(demos));
    List(demos);
    return 0;
  }
  if (!demos.contains(options.name)) {
    return Refuse(absl::StrCat("there is no demo '", options.name, "'; there is ", Names(demos)));
  }
  const Demo& demo = demos.at(options.name);
  absl::StatusOr<spec::Spec> spec = spec::ReadSpec(demo.spec);
  if (!spec.ok()) return Refuse(spec.status().message());

  std::vector<std::string> invocation = {"demo", options.name};
  std::string introduction = demo.summary + ".\n";
  if (const std::optional<std::string>& fault = options.fault) {
    if (!demo.faults.contains(*fault)) {
      return Refuse(absl::StrCat("the demo ", options.name, " has no fault '", *fault, "'; it has ",
                                 Names(demo.faults)));
    }
    spec->sut.command.insert(spec->sut.command.end(), {"--fault", *fault});
    invocation.insert(invocation.end(), {"--fault", *fault});
    absl::StrAppend(&introduction, "It has a seeded fault: it ", demo.faults.at(*fault), ".\n");
  }
  if (!options.test.json) absl::PrintF("%s\n", introduction);
  std::fflush(stdout);
  return RunTest(*std::move(spec), options.test, invocation);
}

}  // namespace

Subcommand DemoSubcommand() {
  const auto options = std::make_shared<DemoOptions>();
  Subcommand demo = {.name = "demo",
                     .summary = "List the demos, or run one",
                     .flags = TestFlags(&options->test),
                     .run = [options] { return RunDemo(*options); }};
  const auto read_fault = [options](const std::string& name) {
    options->fault = name;
    return absl::OkStatus();
  };
  demo.flags.insert(demo.flags.begin(),
                    {"--fault", "FAULT", "Seed this fault in the demo's program", read_fault});
  demo.flags.front().choices = FaultNames;
  demo.flags.push_back(Argument("NAME", "The demo to run", &options->name));
  demo.flags.back().choices = DemoNames;
  demo.flags.back().kind = Flag::Kind::kOptionalArgument;
  return demo;
}

}  // namespace lockstep::cli
