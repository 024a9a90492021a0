// What end-to-end tests share. They run real programs under the real `lockstep` binary, and judge
// only what a user could see: exit codes, output, files and processes.
//
//   const Completed outcome = Lockstep({"run", "--", "sleep", "1h"});
//   EXPECT_TRUE(ExitedWith(outcome, 0));
#ifndef TESTS_SUPPORT_SUPPORT_H_
#define TESTS_SUPPORT_SUPPORT_H_

#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "vclock/base/subprocess.h"

namespace lockstep::tests {

using subprocess::Completed;
using subprocess::Options;
using subprocess::ReadFile;
using subprocess::Words;
using subprocess::operator+;

class Process : public subprocess::Process {
 public:
  using subprocess::Process::Process;

  // As Await(), until it has written the text.
  bool AwaitOut(const std::string& text) const {
    return Await([&] { return Out().find(text) != std::string::npos; });
  }
  bool AwaitErr(const std::string& text) const {
    return Await([&] { return Err().find(text) != std::string::npos; });
  }
};

// The absolute path of a file in the test's `data`, given its path in the workspace.
std::string DataPath(const std::string& path);
std::string LockstepPath();

// The folder of outside samples that LOCKSTEP_SHARED names. If this is empty, use GTEST_SKIP.
std::string SharedFolder();

// Whether LOCKSTEP_LONG is set, which asks stress and endurance tests for their full length.
bool LongForm();

// These wait for the end, or for `options.limit_seconds` of real time.
Completed Execute(const Words& command, const Options& options = {});
Completed Lockstep(const Words& arguments, const Options& options = {});

// The words of `lockstep run FLAGS -- COMMAND`.
Words InWorld(const Words& command, const Words& flags = {});

// On failure, these show the whole outcome or text.
testing::AssertionResult ExitedWith(const Completed& outcome, int exit_code);
testing::AssertionResult Contains(const std::string& text, const std::string& part);

// This exit code, and each of the parts on standard output, or for Mentions() on either stream.
testing::AssertionResult Says(const Completed& outcome, int exit_code, const Words& parts = {});
testing::AssertionResult Mentions(const Completed& outcome, int exit_code, const Words& parts = {});

// Exit code 0, exactly this output, and nothing on standard error.
testing::AssertionResult Printed(const Completed& outcome, const std::string& out);

// Standard error is a single line, "lockstep: ...", which has each of the parts in it.
testing::AssertionResult SaidOnce(const Completed& outcome, const Words& parts);

Words Lines(const std::string& text);

// An empty folder that any user can reach, removed at the end of its scope.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& path() const { return path_; }
  std::string Path(const std::string& name) const { return path_ + "/" + name; }

  // Returns the file's path.
  std::string Write(const std::string& name, const std::string& contents, int mode = 0644) const;

 private:
  std::string path_ = "/tmp/lockstep-test-XXXXXX";
};

// A prefix that Lockstep is installed in. The test's `data` must have //tools/install:archive.
class Installed : public Scratch {
 public:
  Installed();

  std::string lockstep() const { return Path("bin/lockstep"); }
};

// Runs a compiler of any language, which leaves its program and its caches in the folder.
void CompileIn(const Scratch& folder, const Words& command);

}  // namespace lockstep::tests

#endif  // TESTS_SUPPORT_SUPPORT_H_
