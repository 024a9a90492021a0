#include "vclock/base/memory_limit.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <fstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "vclock/base/errors.h"

namespace lockstep::vclock {
namespace {

using Fields = std::vector<std::string>;

std::vector<Fields> ReadTable(const std::string& path, char separator, int most_splits = INT_MAX) {
  std::vector<Fields> rows;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    rows.push_back(absl::StrSplit(line, absl::MaxSplits(separator, most_splits)));
  }
  return rows;
}

bool ListsMemory(const std::string& controllers) {
  return absl::StrContains("," + controllers + ",", ",memory,");
}

// mountinfo writes a space as \040.
std::string Unescaped(const std::string& field) {
  std::string text;
  return absl::CUnescape(field, &text) ? text : field;
}

// The folders of the cgroups that account for our memory: our own, and all that we see above it.
std::vector<std::string> MemoryCgroups(const std::string& root) {
  std::vector<std::string> folders;
  const std::vector<Fields> groups = ReadTable(root + "/proc/self/cgroup", ':', 2);
  for (const Fields& mount : ReadTable(root + "/proc/self/mountinfo", ' ')) {
    if (mount.size() < 10) continue;
    const std::string& type = mount[mount.size() - 3];
    const bool unified = type == "cgroup2";
    if (!unified && (type != "cgroup" || !ListsMemory(mount.back()))) continue;
    for (const Fields& group : groups) {
      if (group.size() < 3 || (unified ? !group[1].empty() : !ListsMemory(group[1]))) continue;
      std::filesystem::path folder = root + Unescaped(mount[4]);
      folders.push_back(folder);
      for (const auto& part :
           std::filesystem::path(group[2]).lexically_relative(Unescaped(mount[3]))) {
        if (part == "..") break;  // We are not under what is mounted.
        folders.push_back(folder /= part);
      }
    }
  }
  return folders;
}

}  // namespace

absl::StatusOr<size_t> ParseSize(const std::string& text) {
  const std::string lower = absl::AsciiStrToLower(text);
  absl::string_view number = lower;
  if (!absl::ConsumeSuffix(&number, "ib")) absl::ConsumeSuffix(&number, "b");
  const bool mebibytes = absl::ConsumeSuffix(&number, "m");
  double count = 0;
  if ((mebibytes || absl::ConsumeSuffix(&number, "g")) && absl::SimpleAtod(number, &count)) {
    const double bytes = count * (mebibytes ? 1 << 20 : 1 << 30);
    if (bytes >= 1 << 20 && bytes < 1e18) return static_cast<size_t>(bytes);
  }
  return Invalid("'", text, "' is not a size of at least 1MiB, such as 500MiB or 2GiB");
}

std::optional<size_t> CgroupMemoryLimit(const std::string& root) {
  std::optional<size_t> least;
  const auto consider = [&](const std::string& text) {
    if (size_t limit = 0; absl::SimpleAtoi(text, &limit))
      least = std::min(least.value_or(limit), limit);
  };
  for (const std::string& folder : MemoryCgroups(root)) {
    for (const char* name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
      for (const Fields& row : ReadTable(folder + name, ' ')) consider(row.front());
    }
    // Version 1 also tells of the cgroups above what is mounted.
    for (const Fields& row : ReadTable(folder + "/memory.stat", ' ')) {
      if (row.front() == "hierarchical_memory_limit") consider(row.back());
    }
  }
  return least;
}

size_t DefaultMemoryLimit() {
  size_t memory = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  memory = std::min(memory, CgroupMemoryLimit().value_or(memory));
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      memory = std::min<size_t>(memory, limit.rlim_cur);
  }
  return memory / 2;
}

void CapAllocations(size_t memory_limit) {
  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  const size_t nearly_all = std::max(memory_limit, DefaultMemoryLimit()) / 10 * 18;
  data.rlim_cur = std::min<size_t>(data.rlim_cur, nearly_all);
  setrlimit(RLIMIT_DATA, &data);
}

}  // namespace lockstep::vclock
