#include "vclock/world/outside_view.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "vclock/base/children.h"
#include "vclock/base/containers.h"
#include "vclock/base/pid_namespace.h"
#include "vclock/base/subprocess.h"
#include "vclock/daemon/proc.h"

namespace lockstep::vclock {
namespace {

int ParentOf(int pid) { return static_cast<int>(subprocess::StatusField(pid, "PPid").value_or(0)); }

bool IsInit(int pid) { return ThreadName(pid) == kInitName; }

}  // namespace

// The line has an id for each namespace, from ours inwards.
int InnerId(int id) {
  const std::string status = subprocess::ReadFile(absl::StrCat("/proc/", id, "/status"));
  const size_t line = status.find("\nNSpid:");
  if (line == std::string::npos) return status.empty() ? 0 : id;
  return std::stoi(status.substr(status.rfind('\t', status.find('\n', line + 1))));
}

int BehindStandIn(int pid) {
  for (const int child : ChildrenOf(pid)) {
    if (!IsInit(child)) continue;
    for (const int caller : ChildrenOf(child)) {
      if (InnerId(caller) == kPidOfCaller) return caller;
    }
  }
  return pid;
}

OutsideView::OutsideView(int pid, int inner_daemon) : owner_(inner_daemon) {
  int daemon = pid;
  while (daemon != 0 && InnerId(daemon) != inner_daemon) daemon = ParentOf(daemon);
  if (daemon == 0 || daemon == inner_daemon) return;
  owner_ = IsInit(ParentOf(daemon)) ? ParentOf(ParentOf(daemon)) : daemon;
  std::vector<int> processes = {daemon};
  for (size_t i = 0; i < processes.size(); ++i) {
    for (const int tid : ThreadsOf(processes[i])) ids_[InnerId(tid)] = tid;
    Extend(processes, ChildrenOf(processes[i]));
  }
}

int OutsideView::operator()(int inner_id) const {
  if (ids_.empty()) return inner_id;
  const auto found = ids_.find(inner_id);
  return found == ids_.end() ? 0 : found->second;
}

}  // namespace lockstep::vclock
