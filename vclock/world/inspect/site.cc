#include "vclock/world/inspect/site.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "vclock/base/subprocess.h"
#include "vclock/base/terminal.h"
#include "vclock/daemon/proc.h"
#include "vclock/daemon/shared_memory.h"

namespace lockstep::vclock {
namespace {

constexpr size_t kFramesShown = 2;
constexpr size_t kMostFramesKept = 12;
constexpr double kSecondsForLines = 5;

bool StartsWithAny(const std::string& text, std::initializer_list<const char*> starts) {
  return std::ranges::any_of(starts, [&](const char* start) { return text.starts_with(start); });
}

std::string FileName(const std::string& path) {
  return OnOneLine(std::filesystem::path(path).filename().string());
}

bool IsShim(const std::string& file) { return FileName(file).starts_with("liblockstep-shim"); }

bool IsRuntimeFile(const std::string& file) {
  return StartsWithAny(FileName(file), {"liblockstep-", "libc.so", "libpthread", "ld-", "libstdc++",
                                        "libc++", "libgcc_s", "libasan", "libtsan"});
}

// What templates, inlining or static linking put into the program's own file.
bool IsRuntimeFunction(const std::string& name) {
  return StartsWithAny(name, {"__", "std::", "pthread_", "sem_", "_IO_", "runtime.", "runtime/",
                              "syscall."}) ||
         name == "_start" || name == "start_thread" || name == "clone";
}

// The function and those that it was inlined into, each with its line. Empty if that is not known.
std::vector<std::string> SourcesOf(const Site::Frame& frame) {
  if (!frame.has_lines) return {};
  const subprocess::Completed found =
      subprocess::Run({"addr2line", "-fie", frame.file, absl::StrCat(absl::Hex(frame.address))},
                      {.limit_seconds = kSecondsForLines});
  const std::vector<std::string> lines = absl::StrSplit(found.out, '\n');
  std::vector<std::string> sources;
  for (size_t i = 0; i + 1 < lines.size(); i += 2) {
    const std::string function = ReadableName(lines[i]);
    const std::string line = lines[i + 1].substr(0, lines[i + 1].find(" (discriminator"));
    if (absl::StrContains(line, '?') || line.starts_with("/usr/include/") ||
        absl::StrContains(line, "/c++/") || IsRuntimeFunction(function)) {
      continue;
    }
    sources.push_back(absl::StrCat(function, " (", FileName(line), ")"));
  }
  return sources;
}

}  // namespace

Site Site::Of(const ProcessView& process, Registers registers, std::string fallback) {
  Site site = {std::move(fallback)};
  bool in_runtime = true;
  bool named = false;  // The last frame has given the call its name.
  for (const uint64_t address : process.Backtrace(registers)) {
    const ProcessView::Place place = process.PlaceOf(address - 1);
    if (place.binary == nullptr || IsShim(place.binary->path)) continue;
    const std::string function = process.NameOf(address - 1);
    if (function == "runtime.mcall") break;  // Beyond is a goroutine that the thread has left.
    const bool of_libc = IsRuntimeFile(place.binary->path);
    if (in_runtime && of_libc) {
      named = !function.empty();
      if (named) site.call = function;
      continue;
    }
    // A function that has jumped to a private one has left no frame.
    if (std::exchange(in_runtime, false) && (!named || site.call.starts_with('_'))) {
      const uint64_t callee = process.CalleeBefore(address);
      const Binary* binary = process.PlaceOf(callee).binary;
      const std::string name = process.NameOf(callee);
      if (!name.empty() && IsRuntimeFile(binary->path)) site.call = name;
    }
    if (of_libc) continue;
    // In a static program, libc's frames are among these.
    if (function.find("pthread_") < 4 &&
        std::ranges::all_of(site.frames, IsRuntimeFunction, &Frame::function)) {
      site.call = function.substr(function.find("pthread_"));
    }
    site.frames.push_back({function, place.binary->path, place.address,
                           !place.binary->elf.FindSection(".debug_line").bytes.empty()});
    if (site.frames.size() == kMostFramesKept) break;
  }
  return site;
}

std::string Site::Text() const {
  std::vector<std::string> shown;
  for (const Frame& frame : frames) {
    if (shown.size() >= kFramesShown) break;
    const std::vector<std::string> sources = SourcesOf(frame);
    shown.insert(shown.end(), sources.begin(), sources.end());
    if (!sources.empty() || IsRuntimeFunction(frame.function)) continue;
    if (frame.function.empty() && !shown.empty()) continue;
    shown.push_back(frame.function.empty()
                        ? absl::StrCat(FileName(frame.file), "+0x", absl::Hex(frame.address))
                        : frame.function);
  }
  shown.resize(std::min(shown.size(), kFramesShown));
  return absl::StrCat(call, shown.empty() ? "" : " in ", absl::StrJoin(shown, ", from "));
}

std::string ThreadLabel(uint64_t number, const Name& program, const std::string& own_name) {
  std::string name = TextOf(program);
  if (!name.starts_with(own_name)) absl::StrAppend(&name, name.empty() ? "" : ": ", own_name);
  return absl::StrCat("thread ", number, name.empty() ? "" : " (" + OnOneLine(name) + ")");
}

std::string ThreadLabel(const Slot& slot) {
  return ThreadLabel(slot.birth.number, slot.program, ThreadName(slot.tid));
}

}  // namespace lockstep::vclock
