// `lockstep demo`. A demo is a folder NAME with NAME.toml, its model, its program and demo.txt,
// whose format is in docs/demos.md.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tools/lockstep/net.h"
#include "tools/lockstep/test.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// A fault or a scenario, and what it changes.
struct Variant {
  std::string description;
  fs::path spec;
  fs::path topology;
  fs::path model;
  fs::path design;  // To verify, in place of a test.
  Words command;
  Words arguments;
};

using Variants = std::map<std::string, Variant>;

struct Demo {
  fs::path folder;
  std::string summary;
  std::string about;
  fs::path design;  // To verify before the test, unless there is a fault or a scenario.
  std::map<std::string, std::string> packages;  // By the program that is needed.
  Variants faults;
  Variants scenarios;
  std::string error;
};

struct DemoOptions {
  std::string name;
  std::optional<std::string> fault;
  std::optional<std::string> scenario;
  NetOptions net;
  TestOptions test;
};

std::pair<std::string, std::string> FirstWordAndRest(absl::string_view text) {
  std::pair<std::string, std::string> parts =
      absl::StrSplit(absl::StripAsciiWhitespace(text), absl::MaxSplits(absl::ByAnyChar(" \t"), 1));
  absl::StripAsciiWhitespace(&parts.second);
  return parts;
}

bool ReadChange(const std::string& key, const std::string& value, const fs::path& folder,
                Variant& variant) {
  const Words words = absl::StrSplit(value, ' ', absl::SkipEmpty());
  if (key == "spec:") {
    variant.spec = folder / value;
  } else if (key == "topology:") {
    variant.topology = folder / value;
  } else if (key == "model:") {
    variant.model = folder / value;
  } else if (key == "verify:") {
    variant.design = folder / value;
  } else if (key == "command:") {
    variant.command = words;
  } else if (key == "arguments:") {
    variant.arguments = words;
  } else {
    return false;
  }
  return true;
}

Demo ReadDemo(const fs::path& folder) {
  Demo demo = {.folder = folder};
  std::ifstream text(folder / "demo.txt");
  std::getline(text, demo.summary);
  absl::StripAsciiWhitespace(&demo.summary);
  Variant* variant = nullptr;
  int number = 2;
  for (std::string line; std::getline(text, line); ++number) {
    const auto [key, value] = FirstWordAndRest(line);
    const auto [name, rest] = FirstWordAndRest(value);
    if (key.empty()) continue;
    if (key == "about:") {
      absl::StrAppend(&demo.about, value, "\n");
    } else if (key == "verify:" && variant == nullptr) {
      demo.design = folder / value;
    } else if (key == "needs:") {
      demo.packages[name] = rest;
    } else if (key == "fault:" || key == "scenario:") {
      variant = &((key == "fault:" ? demo.faults : demo.scenarios)[name] = {rest});
    } else if (!key.ends_with(':')) {
      demo.faults[key] = {.description = "it " + value, .arguments = {"--fault", key}};
    } else if (variant == nullptr || !ReadChange(key, value, folder, *variant)) {
      demo.error =
          absl::StrCat(folder.string(), "/demo.txt:", number, ": '", key, "' cannot stand here");
    }
  }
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
  if (map.empty()) return "none";
  return absl::StrJoin(map, ", ", [](std::string* out, const auto& one) { *out += one.first; });
}

void List(const std::map<std::string, Demo>& demos) {
  for (const auto& [name, demo] : demos) {
    absl::PrintF("%s  %s\n", name, demo.summary);
    for (const auto& [fault, variant] : demo.faults) {
      absl::PrintF("  --fault %-16s %s\n", fault, variant.description);
    }
    for (const auto& [scenario, variant] : demo.scenarios) {
      absl::PrintF("  --scenario %-13s %s\n", scenario, variant.description);
    }
    absl::PrintF("  Its files are in %s\n\n", demo.folder.string());
  }
  absl::PrintF("Run one with: lockstep demo NAME [--fault FAULT], and watch it with --speed 10\n");
}

Words DemoNames(const Words& /*arguments*/) {
  Words names;
  for (const auto& [name, demo] : FindDemos()) names.push_back(name);
  return names;
}

// It offers the names in every demo, until one has been named.
Flag VariantFlag(std::string name, std::string value_name, std::string help,
                 Variants Demo::* variants, std::optional<std::string>* target) {
  const auto read = [target](const std::string& text) {
    *target = text;
    return absl::OkStatus();
  };
  const auto choices = [variants](const Words& arguments) {
    Words names;
    for (const auto& [demo_name, demo] : FindDemos()) {
      if (!arguments.empty() && arguments.front() != demo_name) continue;
      for (const auto& [choice, variant] : demo.*variants) names.push_back(choice);
    }
    return names;
  };
  return {std::move(name), std::move(value_name), std::move(help), read, Flag::Kind::kValue,
          choices};
}

// Debian keeps servers in sbin, which an ordinary user's PATH lacks. So this adds it if need be.
bool FindProgram(const std::string& program) {
  const char* variable = std::getenv("PATH");
  const std::string path = variable == nullptr ? "/usr/bin:/bin" : variable;
  const auto is_in = [&](absl::string_view folder) {
    return access((fs::path(std::string(folder)) / program).c_str(), X_OK) == 0;
  };
  const Words folders = absl::StrSplit(path, ':');
  if (std::ranges::any_of(folders, is_in)) return true;
  return is_in("/usr/sbin") && setenv("PATH", (path + ":/usr/sbin").c_str(), 1) == 0;
}

// What the scenario changes, and then the fault.
struct Plan {
  Variant changes;
  std::string introduction;
  Words invocation;
  fs::path verified_first;

  absl::Status Add(const std::string& kind, const std::optional<std::string>& name,
                   const Variants& variants, const std::string& lead) {
    if (!name) return absl::OkStatus();
    if (!variants.contains(*name)) {
      return absl::NotFoundError(absl::StrCat("the demo ", invocation[1], " has no ", kind, " '",
                                              *name, "'; it has ", Names(variants)));
    }
    const Variant& variant = variants.at(*name);
    for (const auto file :
         {&Variant::spec, &Variant::topology, &Variant::model, &Variant::design}) {
      if (!(variant.*file).empty()) changes.*file = variant.*file;
    }
    if (!variant.command.empty()) changes.command = variant.command;
    std::ranges::copy(variant.arguments, std::back_inserter(changes.arguments));
    invocation.insert(invocation.end(), {"--" + kind, *name});
    absl::StrAppend(&introduction, lead, variant.description, ".\n");
    return absl::OkStatus();
  }

  void Change(Words& command) const {
    if (!changes.command.empty()) command = changes.command;
    std::ranges::copy(changes.arguments, std::back_inserter(command));
  }
};

int RunPlan(const Plan& plan, const NetOptions& net_options, const TestOptions& options) {
  const bool is_network = !plan.changes.topology.empty();
  if (!is_network && net_options != NetOptions()) {
    return Refuse(
        "--pcap, --transcript and the monitor's flags need a --scenario that is a network");
  }
  if (!options.json) Print(plan.introduction + "\n");
  if (!plan.changes.design.empty()) {
    return RunVerify(plan.changes.design, {options.json, options.files.page, options.files.junit});
  }

  // There is only one JSON object, and it is the test's.
  if (!plan.verified_first.empty() && !options.json) {
    if (const int exit_code = RunVerify(plan.verified_first); exit_code != 0) return exit_code;
    Print("\n");
  }
  if (is_network) {
    absl::StatusOr<net::Topology> topology = net::ReadTopology(plan.changes.topology);
    if (!topology.ok()) return Refuse(topology.status().message());
    plan.Change(topology->command);
    return RunNet(*std::move(topology), net_options, options, plan.invocation);
  }
  absl::StatusOr<spec::Spec> spec = spec::ReadSpec(plan.changes.spec);
  if (!spec.ok()) return Refuse(spec.status().message());
  if (!plan.changes.model.empty()) spec->model = plan.changes.model;
  plan.Change(spec->sut.command);
  return RunTest(*std::move(spec), options, plan.invocation);
}

int RunDemo(const DemoOptions& options) {
  const std::map<std::string, Demo> demos = FindDemos();
  if (demos.empty()) return Refuse("the demos are missing from share/lockstep/demos");
  if (options.name.empty()) {
    if (options.fault || options.scenario) {
      return Refuse(absl::StrCat(options.fault ? "--fault" : "--scenario",
                                 " needs the name of a demo: ", Names(demos)));
    }
    List(demos);
    return 0;
  }
  if (!demos.contains(options.name)) {
    return Refuse(absl::StrCat("there is no demo '", options.name, "'; there is ", Names(demos)));
  }
  const Demo& demo = demos.at(options.name);
  if (!demo.error.empty()) return Refuse(demo.error);
  Plan plan = {.changes = {.spec = demo.folder / (options.name + ".toml")},
               .introduction = absl::StrCat(demo.summary, ".\n", demo.about),
               .invocation = {"demo", options.name}};
  absl::Status known = plan.Add("scenario", options.scenario, demo.scenarios, "In this scenario, ");
  known.Update(plan.Add("fault", options.fault, demo.faults, "It has a seeded fault: "));
  if (!known.ok()) return Refuse(known.message());
  if (!options.fault && !options.scenario) plan.verified_first = demo.design;
  for (const auto& [program, package] : demo.packages) {
    if (FindProgram(program)) continue;
    return Refuse(absl::StrCat("the demo ", options.name, " needs the program ", program,
                               "; on Debian, install it with: sudo apt-get install ", package));
  }
  return RunPlan(plan, options.net, options.test);
}

}  // namespace

Subcommand DemoSubcommand() {
  const auto options = std::make_shared<DemoOptions>();
  Subcommand demo = {.name = "demo",
                     .summary = "List the demos, or run one",
                     .flags = TestFlags(&options->test),
                     .run = [options] { return RunDemo(*options); }};
  demo.flags.insert(demo.flags.begin(),
                    {VariantFlag("--fault", "FAULT", "Seed this fault in the demo", &Demo::faults,
                                 &options->fault),
                     VariantFlag("--scenario", "SCENARIO", "Run this variant of the demo",
                                 &Demo::scenarios, &options->scenario)});
  std::ranges::move(NetFlags(&options->net), std::back_inserter(demo.flags));
  demo.flags.push_back(Argument("NAME", "The demo to run", &options->name));
  demo.flags.back().choices = DemoNames;
  demo.flags.back().kind = Flag::Kind::kOptionalArgument;
  return demo;
}

}  // namespace lockstep::cli
