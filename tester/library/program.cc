// TestProgram(). A world takes over its process's signals, CPUs and children, so it gets a process
// of its own. The shim travels inside the library, so a user's executable needs no install to run.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iomanip>

#include "absl/strings/str_cat.h"
#include "tester/library/session.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/duration_text.h"
#include "vclock/base/ending.h"
#include "vclock/base/errors.h"
#include "vclock/base/output_file.h"

// Defined by embed.sh.
extern "C" const char kLockstepShim[], kLockstepHooks[];
extern "C" const size_t kLockstepShimSize, kLockstepHooksSize;

namespace lockstep {
namespace {

namespace fs = std::filesystem;
using library::OrError;

std::vector<std::string> RepeatCommand(const std::string& spec_path, const TestOptions& options) {
  std::vector<std::string> words = {"lockstep", "test", spec_path, "--seed",
                                    absl::StrCat(options.seed)};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  add("--for", options.duration ? vclock::FormatDuration(*options.duration) : "");
  add("--input-timing", options.input_timing);
  add("--inputs", options.inputs);
  if (!options.command.empty()) words.emplace_back("--");
  words.insert(words.end(), options.command.begin(), options.command.end());
  return words;
}

// A program may change its user and then start another, so anyone may read them.
absl::Status UnpackShim(const fs::path& folder) {
  const fs::path shim = folder / "liblockstep-shim.so";
  const fs::path hooks = folder / "liblockstep-libc.so";
  absl::Status status = vclock::WriteWholeFile(shim, {kLockstepShim, kLockstepShimSize});
  status.Update(vclock::WriteWholeFile(hooks, {kLockstepHooks, kLockstepHooksSize}));
  for (const fs::path& path : {shim, hooks, folder}) {
    if (chmod(path.c_str(), 0755) != 0) status.Update(absl::ErrnoToStatus(errno, path.string()));
  }
  return status;
}

absl::StatusOr<TestResult> TestHere(const std::string& spec_path, const TestOptions& options) {
  ASSIGN_OR_RETURN(const auto folder, vclock::MakeScratchFolder());
  RETURN_IF_ERROR(UnpackShim(folder->path()));
  return library::RunSession(spec_path, {options.command}, options,
                             {.world = {.library_folder = folder->path()}},
                             RepeatCommand(spec_path, options));
}

void Write(std::ostream& stream, const TestResult& result) {
  stream << static_cast<int>(result.verdict) << ' ' << result.inputs << ' ' << result.outputs
         << std::quoted(result.reason) << std::quoted(result.report) << std::quoted(result.json)
         << std::quoted(result.shrunk_inputs) << std::quoted(result.unrepeatable) << std::flush;
}

TestResult Read(std::istream& stream) {
  TestResult result;
  int verdict = 0;
  stream >> verdict >> result.inputs >> result.outputs >> std::quoted(result.reason) >>
      std::quoted(result.report) >> std::quoted(result.json) >> std::quoted(result.shrunk_inputs) >>
      std::quoted(result.unrepeatable);
  if (!stream) return OrError(absl::AbortedError("the tester's process died before its verdict"));
  result.verdict = static_cast<TestResult::Verdict>(verdict);
  return result;
}

// It must never return into the caller's code, not even by an exception.
[[noreturn]] void BeTheChild(const std::string& spec_path, const TestOptions& options,
                             const std::string& answer_path) noexcept {
  vclock::ResetSignals();  // The caller's are not meant for the tester, or for the program.
  vclock::HandleEndingSignals();
  vclock::SurviveFailedWrites();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const TestResult result = OrError(TestHere(spec_path, options));
  std::ofstream answer(answer_path);
  Write(answer, result);
  _exit(0);
}

}  // namespace

TestResult TestProgram(const std::string& spec_path, const TestOptions& options) {
  const vclock::Descriptor memory(memfd_create("lockstep-result", MFD_CLOEXEC));
  const std::string answer_path = absl::StrCat("/proc/self/fd/", memory.get());
  const pid_t child = memory.valid() ? fork() : -1;
  if (child < 0) return OrError(absl::ErrnoToStatus(errno, "cannot start the tester"));
  if (child == 0) BeTheChild(spec_path, options, answer_path);

  // If the caller reaps its children, or ignores them, this fails once the child has ended.
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  std::ifstream answer(answer_path);
  return Read(answer);
}

}  // namespace lockstep
