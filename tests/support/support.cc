#include "tests/support/support.h"

#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace lockstep::tests {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

std::string DataPath(const std::string& path) { return std::filesystem::absolute(path); }

std::string LockstepPath() { return DataPath("tools/lockstep/lockstep"); }

std::string SharedFolder() {
  const char* folder = std::getenv("LOCKSTEP_SHARED");
  return folder ? folder : "";
}

bool LongForm() { return std::getenv("LOCKSTEP_LONG") != nullptr; }

Completed Execute(const Words& command, const Options& options) {
  return subprocess::Run(command, options);
}

Completed Lockstep(const Words& arguments, const Options& options) {
  return Execute(Words{LockstepPath()} + arguments, options);
}

Words InWorld(const Words& command, const Words& flags) {
  return Words{LockstepPath(), "run"} + flags + Words{"--"} + command;
}

AssertionResult ExitedWith(const Completed& outcome, int exit_code) {
  if (outcome.exit_code == exit_code) return AssertionSuccess();
  return AssertionFailure() << "expected exit code " << exit_code << ", got " << outcome;
}

AssertionResult Contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return AssertionSuccess() << "found in:\n" << text;
  return AssertionFailure() << "no '" << part << "' in:\n" << text;
}

AssertionResult Says(const Completed& outcome, int exit_code, const Words& parts) {
  AssertionResult result = ExitedWith(outcome, exit_code);
  for (const std::string& part : parts) {
    if (result) result = Contains(outcome.out, part);
  }
  return result;
}

AssertionResult Mentions(const Completed& outcome, int exit_code, const Words& parts) {
  return Says({outcome.exit_code, outcome.out + outcome.err}, exit_code, parts);
}

AssertionResult Printed(const Completed& outcome, const std::string& out) {
  if (outcome.exit_code == 0 && outcome.out == out && outcome.err.empty()) {
    return AssertionSuccess();
  }
  return AssertionFailure() << "expected success and only the output:\n"
                            << out << "got " << outcome;
}

AssertionResult SaidOnce(const Completed& outcome, const Words& parts) {
  if (Lines(outcome.err).size() != 1 || !outcome.err.starts_with("lockstep: ")) {
    return AssertionFailure() << "expected one line from lockstep, got " << outcome;
  }
  for (const std::string& part : parts) {
    if (AssertionResult found = Contains(outcome.err, part); !found) return found;
  }
  return AssertionSuccess();
}

Words Lines(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Scratch::Scratch() {
  EXPECT_NE(mkdtemp(path_.data()), nullptr) << path_;
  EXPECT_EQ(chmod(path_.c_str(), 0755), 0);
}

Scratch::~Scratch() { std::filesystem::remove_all(path_); }

std::string Scratch::Write(const std::string& name, const std::string& contents, int mode) const {
  const std::filesystem::path file = Path(name);
  std::filesystem::create_directories(file.parent_path());
  EXPECT_TRUE(std::ofstream(file) << contents << std::flush) << file;
  EXPECT_EQ(chmod(file.c_str(), mode), 0);
  return file;
}

Installed::Installed() {
  EXPECT_TRUE(
      Printed(Execute({"tar", "-xf", DataPath("tools/install/archive.tar"), "-C", path()}), ""));
}

void CompileIn(const Scratch& folder, const Words& command) {
  const Options options = {.directory = folder.path(),
                           .environment = {"HOME=" + folder.path(), "CGO_ENABLED=0"},
                           .limit_seconds = 200};
  ASSERT_TRUE(ExitedWith(Execute(command, options), 0));
}

}  // namespace lockstep::tests
