#include "tester/run/demo/demo.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tester/text/source.h"
#include "vclock/base/command.h"
#include "vclock/base/containers.h"
#include "vclock/base/errors.h"

namespace lockstep::demo {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::pair<std::string, std::string> FirstWordAndRest(absl::string_view text) {
  std::pair<std::string, std::string> parts =
      absl::StrSplit(absl::StripAsciiWhitespace(text), absl::MaxSplits(absl::ByAnyChar(" \t"), 1));
  absl::StripAsciiWhitespace(&parts.second);
  return parts;
}

void ChangeCommand(const Variant& variant, Words& command) {
  if (!variant.command.empty()) command = variant.command;
  Extend(command, variant.arguments);
}

Demo ReadDemo(const fs::path& folder) {
  const std::map<std::string, fs::path Variant::*> files = {{"spec:", &Variant::spec},
                                                            {"topology:", &Variant::topology},
                                                            {"model:", &Variant::model},
                                                            {"verify:", &Variant::design}};
  Demo demo = {.folder = folder};
  const std::string path = folder / "demo.txt";
  std::ifstream file(path);
  std::getline(file, demo.summary);
  absl::StripAsciiWhitespace(&demo.summary);
  Variant* variant = nullptr;
  int number = 2;
  for (std::string line; std::getline(file, line); ++number) {
    const auto [key, value] = FirstWordAndRest(line);
    const auto [name, rest] = FirstWordAndRest(value);
    if (key.empty()) continue;
    if (key == "about:") {
      absl::StrAppend(&demo.about, value, "\n");
    } else if (key == "verify:" && variant == nullptr) {
      demo.design = folder / value;
    } else if (key == "search:" && variant == nullptr) {
      demo.searched = folder / value;
    } else if (key == "needs:") {
      demo.packages[name] = rest;
    } else if (key == "fault:" || key == "scenario:") {
      variant = &((key == "fault:" ? demo.faults : demo.scenarios)[name] = {rest});
    } else if (!key.ends_with(':')) {
      demo.faults[key] = {.description = "it " + value, .arguments = {"--fault", key}};
    } else if (variant != nullptr && files.contains(key)) {
      variant->*files.at(key) = folder / value;
    } else if (variant != nullptr && (key == "command:" || key == "arguments:")) {
      (key == "command:" ? variant->command : variant->arguments) =
          absl::StrSplit(value, ' ', absl::SkipEmpty());
    } else {
      demo.error = text::InvalidAt(text::FileLine(path, number), "'" + key + "' cannot stand here");
    }
  }
  return demo;
}

std::string Names(const auto& map) {
  return map.empty() ? "none" : absl::StrJoin(KeysOf(map), ", ");
}

// Debian keeps servers in sbin, which an ordinary user's PATH lacks. So this adds it if need be.
bool FindProgram(const std::string& program) {
  if (vclock::Invocation::Prepare({{program}}).ok()) return true;
  const char* path = std::getenv("PATH");
  const std::string wider = absl::StrCat(path == nullptr ? "/usr/bin:/bin" : path, ":/usr/sbin");
  return access(("/usr/sbin/" + program).c_str(), X_OK) == 0 &&
         setenv("PATH", wider.c_str(), 1) == 0;
}

absl::Status AddVariant(const std::string& kind, const std::optional<std::string>& name,
                        const Variants& variants, const std::string& lead, Chosen& chosen) {
  if (!name) return absl::OkStatus();
  if (!variants.contains(*name)) {
    return absl::NotFoundError(absl::StrCat("the demo ", chosen.invocation[1], " has no ", kind,
                                            " '", *name, "'; it has ", Names(variants)));
  }
  const Variant& variant = variants.at(*name);
  Variant& changes = chosen.changes;
  for (const auto file : {&Variant::spec, &Variant::topology, &Variant::model, &Variant::design}) {
    if (!(variant.*file).empty()) changes.*file = variant.*file;
  }
  if (!variant.command.empty()) changes.command = variant.command;
  Extend(changes.arguments, variant.arguments);
  chosen.invocation.insert(chosen.invocation.end(), {"--" + kind, *name});
  absl::StrAppend(&chosen.introduction, lead, variant.description, ".\n");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<spec::Spec> Variant::ReadSpec() const {
  ASSIGN_OR_RETURN(spec::Spec read, spec::ReadSpec(spec));
  if (!model.empty()) read.model = model;
  ChangeCommand(*this, read.sut.command);
  return read;
}

absl::StatusOr<net::Topology> Variant::ReadTopology() const {
  ASSIGN_OR_RETURN(net::Topology read, net::ReadTopology(topology));
  ChangeCommand(*this, read.command);
  return read;
}

std::map<std::string, Demo> FindDemos() {
  std::error_code missing;
  const fs::path executable = fs::read_symlink("/proc/self/exe", missing);
  // Under a Bazel test only the test's runfiles are sure to have been laid out.
  const char* of_test = std::getenv("TEST_SRCDIR");
  const fs::path runfiles = of_test != nullptr ? of_test : executable.string() + ".runfiles";
  std::map<std::string, Demo> demos;
  for (const fs::path& root : {executable.parent_path().parent_path() / "share/lockstep/demos",
                               runfiles / "lockstep/demos"}) {
    for (const fs::path& folder : fs::directory_iterator(root, missing)) {
      if (!fs::exists(folder / "demo.txt", missing)) continue;
      demos.emplace(folder.filename(), ReadDemo(folder));
    }
  }
  return demos;
}

absl::StatusOr<Chosen> Choose(const std::map<std::string, Demo>& demos, const Choice& choice) {
  if (choice.name.empty()) {
    return Invalid(choice.fault ? "--fault" : "--scenario",
                   " needs the name of a demo: ", Names(demos));
  }
  if (!demos.contains(choice.name)) {
    return absl::NotFoundError(
        absl::StrCat("there is no demo '", choice.name, "'; there is ", Names(demos)));
  }
  const Demo& demo = demos.at(choice.name);
  RETURN_IF_ERROR(demo.error);
  Chosen chosen = {.changes = {.spec = demo.folder / (choice.name + ".toml")},
                   .introduction = absl::StrCat(demo.summary, ".\n", demo.about),
                   .invocation = {"demo", choice.name}};
  RETURN_IF_ERROR(
      AddVariant("scenario", choice.scenario, demo.scenarios, "In this scenario, ", chosen));
  RETURN_IF_ERROR(
      AddVariant("fault", choice.fault, demo.faults, "It has a seeded fault: ", chosen));
  if (!choice.fault && !choice.scenario) chosen.verified_first = demo.design;
  if (!demo.searched.empty()) {
    chosen.searched = {demo.searched};
    ChangeCommand(chosen.changes, chosen.searched);
  }
  for (const auto& [program, package] : demo.packages) {
    if (FindProgram(program)) continue;
    return absl::NotFoundError(
        absl::StrCat("the demo ", choice.name, " needs the program ", program,
                     "; on Debian, install it with: sudo apt-get install ", package));
  }
  return chosen;
}

}  // namespace lockstep::demo
