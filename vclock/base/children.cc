#include "vclock/base/children.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "absl/strings/str_cat.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/scratch.h"

namespace lockstep::vclock {
namespace {

bool HasChildren() {
  siginfo_t info;
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

Descriptor OpenTasks(const char* path) {
  return Descriptor(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

// It allocates no memory.
void ForEachChild(const Descriptor& tasks, absl::FunctionRef<void(int)> visit) {
  ForEachEntry(tasks.get(), [&](const char* name) {
    const Descriptor thread(openat(tasks.get(), name, O_PATH | O_CLOEXEC));
    const Descriptor list(openat(thread.get(), "children", O_RDONLY | O_CLOEXEC));
    std::array<char, 4096> text;
    int child = 0;
    for (ssize_t size = 0; (size = read(list.get(), text.data(), text.size())) > 0;) {
      for (const char letter : std::string_view(text.data(), size)) {
        if (letter == ' ') {
          visit(std::exchange(child, 0));
        } else {
          child = (child * 10) + (letter - '0');
        }
      }
    }
  });
}

}  // namespace

std::vector<int> ThreadsOf(int pid) {
  std::vector<int> threads;
  ForEachEntry(OpenTasks(absl::StrCat("/proc/", pid, "/task").c_str()).get(),
               [&](const char* name) { threads.push_back(std::stoi(name)); });
  return threads;
}

std::vector<int> ChildrenOf(int pid) {
  std::vector<int> children;
  ForEachChild(OpenTasks(absl::StrCat("/proc/", pid, "/task").c_str()),
               [&](int child) { children.push_back(child); });
  return children;
}

std::vector<int> OwnChildren() { return HasChildren() ? ChildrenOf(getpid()) : std::vector<int>(); }

void KillChildren(std::span<const int> spared) {
  const auto end = [&](int child) {
    return std::ranges::count(spared, child) == 0 && kill(child, SIGKILL) == 0;
  };
  for (bool any = true; std::exchange(any, false) && HasChildren();) {
    ForEachChild(OpenTasks("/proc/self/task"), end);  // All first, so that they die side by side.
    ForEachChild(OpenTasks("/proc/self/task"),
                 [&](int child) { any |= end(child) && waitpid(child, nullptr, __WALL) != 0; });
  }
}

}  // namespace lockstep::vclock
