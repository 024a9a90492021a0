#include "tests/fmi/probe.h"

#include <zip.h>

#include <array>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace lockstep::tests {
namespace {

constexpr const char* kVariableStep = R"(canHandleVariableCommunicationStepSize="true" )";

struct ProbeVariable {
  const char* name;
  const char* causality;
  const char* variability;
  std::array<const char*, 2> types;  // In FMI 2 and 3.
};

constexpr std::array<const char*, 2> kReal = {"Real", "Float64"};
constexpr std::array<const char*, 2> kInteger = {"Integer", "Int32"};

constexpr std::array<ProbeVariable, 17> kProbeVariables = {{
    {"rate", "input", "continuous", kReal},
    {"count", "input", "discrete", kInteger},
    {"leak", "parameter", "fixed", kReal},
    {"period", "parameter", "fixed", kReal},
    {"mark", "parameter", "fixed", kReal},
    {"mishap", "parameter", "fixed", kInteger},
    {"onset", "parameter", "fixed", kReal},
    {"level", "output", "continuous", kReal},
    {"wave", "output", "continuous", kReal},
    {"echo", "output", "discrete", kInteger},
    {"full", "output", "discrete", {"Boolean", "Boolean"}},
    {"steps", "output", "discrete", kInteger},
    {"pulse_at", "parameter", "fixed", kReal},
    {"pulse_length", "parameter", "fixed", kReal},
    {"pulse", "output", "discrete", {"Boolean", "Boolean"}},
    {"distance", "output", "continuous", kReal},
    {"time", "independent", "continuous", kReal},
}};

}  // namespace

Probe RollingBack(int version) {
  const char* state = version == 2 ? "state" : "State";
  return {absl::StrCat("RollingBack", version), version,
          absl::StrCat(kVariableStep, "canGetAndSetFMU", state, R"(="true")")};
}

Probe ReturningEarly(bool with_event_mode) {
  return {with_event_mode ? "EventMode" : "ReturningEarly", 3,
          absl::StrCat(kVariableStep, R"(mightReturnEarlyFromDoStep="true")",
                       with_event_mode ? R"( hasEventMode="true")" : "")};
}

Probe VariableStep() { return {"VariableStep", 2, kVariableStep}; }
Probe FixedStep() { return {"FixedStep", 2, ""}; }

Entries EntriesOf(const Probe& probe) {
  const bool two = probe.version == 2;
  std::string text =
      absl::StrFormat(R"(<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="%d.0" modelName="probe" %s="probe">
<CoSimulation modelIdentifier="probe" %s/>
<DefaultExperiment stepSize="0.1"/>
<ModelVariables>
)",
                      probe.version, two ? "guid" : "instantiationToken", probe.capabilities);
  int reference = 0;
  for (const auto& [name, causality, variability, types] : kProbeVariables) {
    const std::string attributes =
        absl::StrFormat(R"(name="%s" valueReference="%d" causality="%s" variability="%s")", name,
                        reference++, causality, variability);
    text +=
        two ? absl::StrCat("<ScalarVariable ", attributes, "><", types[0], "/></ScalarVariable>\n")
            : absl::StrCat("<", types[1], " ", attributes, "/>\n");
  }
  return {{kDescription, text + "</ModelVariables>\n</fmiModelDescription>\n"},
          {two ? "binaries/linux64/probe.so" : "binaries/x86_64-linux/probe.so",
           ReadFile(DataPath(absl::StrCat("tests/fmi/probe", probe.version, ".so")))}};
}

void Rig::Pack(const Entries& entries, const std::string& name) const {
  zip_t* zip = zip_open(folder_.Path(name).c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  ASSERT_NE(zip, nullptr);
  for (const auto& [path, bytes] : entries) {
    zip_source_t* source = zip_source_buffer(zip, bytes.data(), bytes.size(), 0);
    const int64_t index = zip_file_add(zip, path.c_str(), source, 0);
    ASSERT_EQ(zip_set_file_compression(zip, index, ZIP_CM_STORE, 0), 0) << path;
  }
  ASSERT_EQ(zip_close(zip), 0);
}

void Rig::Write(const std::string& model, const std::string& spec) const {
  folder_.Write("model.xta", model);
  folder_.Write("spec.toml", "model = 'model.xta'\nunit = '1s'\n" + spec);
}

Completed Rig::Run(const Words& words) const {
  const std::string temporary = folder_.Path("a folder");
  std::filesystem::create_directory(temporary);
  Completed outcome =
      Lockstep(words, {.directory = folder_.path(), .environment = {"TMPDIR=" + temporary}});
  EXPECT_TRUE(std::filesystem::is_empty(temporary));
  return outcome;
}

Completed Rig::Test(const std::string& duration, const Words& flags) const {
  return Run(Words{"test", "spec.toml", "--for", duration, "--log", "log"} + flags);
}

std::vector<Event> Rig::Events(const std::string& start) const {
  std::vector<Event> events;
  for (const std::string& line : Lines(ReadFile(folder_.Path("log")))) {
    const Words words = absl::StrSplit(line, ' ');
    if (words.size() < 3 || (words[1] != "input" && words[1] != "output")) continue;
    if (!words[2].starts_with(start)) continue;
    events.push_back({std::stol(absl::StrReplaceAll(words[0], {{".", ""}})), words[2]});
  }
  return events;
}

}  // namespace lockstep::tests
