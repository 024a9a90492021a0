#include "tester/adapter/fmi/host/instance.h"

#include <dlfcn.h>

#include <cstdio>
#include <mutex>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace lockstep::fmi {
namespace {

namespace fs = std::filesystem;

struct Lines {
  std::mutex mutex;  // An FMU may log from threads of its own.
  std::string latest;
  std::string written;

  void WriteLatest() {
    if (latest == written) return;
    std::fputs(latest.c_str(), stderr);
    written = latest;
  }
};

Lines& lines = *new Lines();  // Those threads may outlast the destructors of globals.

std::string WhatItHasInstead(const fs::path& folder) {
  std::error_code missing;
  std::set<std::string> files;
  for (const fs::path& platform : fs::directory_iterator(folder / "binaries", missing)) {
    for (const fs::path& file : fs::directory_iterator(platform, missing)) {
      const fs::path kind = file.extension();
      if (kind != ".so" && kind != ".dll" && kind != ".dylib") continue;
      if (files.size() < 8) files.insert(file.lexically_relative(folder));
    }
  }
  if (!files.empty()) return "it has " + absl::StrJoin(files, ", ");
  return fs::exists(folder / "sources", missing) ? "it has only sources, which must be compiled"
                                                 : "it has no binary at all";
}

}  // namespace

absl::Status LoadLibrary(Unpacked& fmu) {
  const fs::path& folder = fmu.folder;
  const char* platform = fmu.description.version == 2 ? "linux64/" : "x86_64-linux/";
  const std::string file = absl::StrCat("binaries/", platform, fmu.description.identifier, ".so");
  if (std::error_code missing; !fs::exists(folder / file, missing)) {
    return absl::NotFoundError(absl::StrCat("has no binary for Linux on x86-64, which would be ",
                                            file, "; ", WhatItHasInstead(folder)));
  }
  fmu.library = dlopen((folder / file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (fmu.library != nullptr) return absl::OkStatus();
  std::string why = absl::StrReplaceAll(dlerror(), {{folder.string() + "/", ""}});
  if (absl::StrContains(why, "symbol: Py") || absl::StrContains(why, "symbol: _Py")) {
    why += R"(; give it Python, as in env = { LD_PRELOAD = "PREFIX/lib/libpython3.11.so" })";
  }
  return absl::FailedPreconditionError("cannot be loaded: " + why);
}

void* FindFunction(const Unpacked& fmu, const std::string& name) {
  if (void* plain = dlsym(fmu.library, name.c_str())) return plain;
  return dlsym(fmu.library, (fmu.description.identifier + "_" + name).c_str());
}

void LogMessage(std::string_view fmu, int status, const char* message) {
  const std::scoped_lock lock(lines.mutex);
  const char* level = status == kOk ? ": " : status == kWarning ? ": warning: " : ": error: ";
  lines.latest.assign(fmu).append(level).append(message == nullptr ? "" : message).append("\n");
  if (status != kOk) lines.WriteLatest();
}

void LogLastRemark() {
  const std::scoped_lock lock(lines.mutex);
  lines.WriteLatest();
}

absl::Status StatusOfCall(int status, const std::string& function) {
  if (status == kOk || status == kWarning) return absl::OkStatus();
  LogLastRemark();
  if (status == kDiscard) return absl::UnavailableError("discarded the call " + function);
  if (status == kError) return absl::AbortedError("returned an error from " + function);
  if (status == kFatal) return absl::InternalError("returned a fatal error from " + function);
  return absl::AbortedError(absl::StrCat("returned the status ", status, " from ", function));
}

absl::Status Instance::EndInitialisation() {
  absl::Status status = exit_initialisation_(instance_);
  running_ = status.ok();
  return status;
}

absl::Status Instance::Save() {
  // Some FMUs leak a state that they are given to overwrite.
  if (state_ != nullptr) free_state_(instance_, &state_).IgnoreError();
  state_ = nullptr;
  return get_state_(instance_, &state_);
}

void Instance::Free() {
  if (instance_ == nullptr) return;
  if (state_ != nullptr) free_state_(instance_, &state_).IgnoreError();
  if (running_) terminate_(instance_).IgnoreError();
  const auto free = reinterpret_cast<void (*)(void*)>(FindFunction(fmu_, prefix_ + "FreeInstance"));
  if (free != nullptr) free(instance_);
}

}  // namespace lockstep::fmi
