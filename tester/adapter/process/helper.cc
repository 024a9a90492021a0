#include "tester/adapter/process/helper.h"

#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace lockstep::adapter {

int SpawnHelper(HelperCommand command, int& pid) {
  std::map<std::string, std::string> entries;
  const auto add = [&](const std::string& entry) {
    entries[entry.substr(0, entry.find('='))] = entry;
  };
  for (char** entry = environ; *entry != nullptr; ++entry) add(*entry);
  add("PYTHONUNBUFFERED=1");
  std::ranges::for_each(command.environment, add);
  std::vector<char*> environment(entries.size() + 1);
  std::ranges::transform(entries, environment.begin(), [](auto& one) { return one.second.data(); });
  std::vector<char*> arguments(command.arguments.size() + 1);
  std::ranges::transform(command.arguments, arguments.begin(),
                         [](auto& one) { return one.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int to = 0; to < std::ssize(command.descriptors); ++to) {
    posix_spawn_file_actions_adddup2(&actions, command.descriptors[to], to);
  }
  if (!command.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error =
      posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace lockstep::adapter
