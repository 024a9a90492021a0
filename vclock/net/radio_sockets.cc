#include "vclock/net/radio_sockets.h"

#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>
#include <cstddef>
#include <cstring>
#include <filesystem>

#include "vclock/base/errors.h"
#include "vclock/base/spawn.h"

namespace lockstep::net {
namespace {

constexpr socklen_t kNameOffset = offsetof(sockaddr_un, sun_path);

struct Address {
  explicit Address(const std::string& name)
      : size(kNameOffset + name.copy(address.sun_path, sizeof address.sun_path)) {}

  sockaddr* generic() { return reinterpret_cast<sockaddr*>(&address); }

  sockaddr_un address = {.sun_family = AF_UNIX};
  socklen_t size;
};

struct ListedSocket {
  std::string name;
  uint32_t peer_inode = 0;
};

ListedSocket ReadListing(nlmsghdr* message) {
  ListedSocket listed;
  auto* attribute = reinterpret_cast<rtattr*>(static_cast<unix_diag_msg*>(NLMSG_DATA(message)) + 1);
  for (auto left = static_cast<int>(NLMSG_PAYLOAD(message, sizeof(unix_diag_msg)));
       RTA_OK(attribute, left); attribute = RTA_NEXT(attribute, left)) {
    const auto* data = static_cast<const char*>(RTA_DATA(attribute));
    if (attribute->rta_type == UNIX_DIAG_NAME) listed.name.assign(data, RTA_PAYLOAD(attribute));
    if (attribute->rta_type == UNIX_DIAG_PEER) {
      std::memcpy(&listed.peer_inode, data, sizeof listed.peer_inode);
    }
  }
  return listed;
}

}  // namespace

absl::StatusOr<int> RadioSockets::Add(const std::string& path, const std::string& working_folder) {
  if (path.size() >= sizeof(sockaddr_un::sun_path)) {
    return Invalid(path + " is too long for a socket; set a shorter TMPDIR");
  }
  working_folder_ = working_folder;
  vclock::Descriptor own(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  Address address(path);
  struct stat status;
  if (!own.valid() || bind(own.get(), address.generic(), address.size) != 0 ||
      fstat(own.get(), &status) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make the socket " + path);
  }
  node_by_inode_[status.st_ino] = static_cast<int>(ends_.size());
  ends_.push_back({vclock::MovedAside(std::move(own))});
  return ends_.back().socket.get();
}

std::optional<std::string> RadioSockets::Receive(int node) {
  Address from("");
  from.size = sizeof from.address;
  const ssize_t size = recvfrom(ends_[node].socket.get(), buffer_.data(), buffer_.size(), 0,
                                from.generic(), &from.size);
  if (size < 0) return std::nullopt;
  if (from.size > kNameOffset) {
    SetPeer(node, std::string(from.address.sun_path,
                              std::min<size_t>(from.size, sizeof from.address) - kNameOffset));
  } else {
    ends_[node].sent_nameless = true;
  }
  return buffer_.substr(0, size);
}

void RadioSockets::SetPeer(int node, std::string name) {
  const bool is_relative = name.front() != '\0' && name.front() != '/';
  if (is_relative) name = std::filesystem::path(working_folder_) / name;
  ends_[node].peer = std::move(name);
}

void RadioSockets::FindListeners(const std::vector<int>& nodes) {
  bool asked = false;
  for (const int node : nodes) {
    End& end = ends_[node];
    if (!end.peer.empty() || end.only_sends) continue;
    if (!std::exchange(asked, true)) blind_ = !AskKernelForPeers();
    end.only_sends = end.sent_nameless && end.peer.empty();
  }
}

// A socket is not told who connects to it, but the kernel's list of all sockets shows that.
bool RadioSockets::AskKernelForPeers() {
  const vclock::Descriptor kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  const struct {
    nlmsghdr header;
    unix_diag_req body;
  } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP},
               {.sdiag_family = AF_UNIX,
                .udiag_states = ~0U,
                .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER}};
  if (send(kernel.get(), &request, sizeof request, 0) < 0) return false;
  for (ssize_t left = 0; (left = recv(kernel.get(), buffer_.data(), buffer_.size(), 0)) > 0;) {
    for (auto* message = reinterpret_cast<nlmsghdr*>(buffer_.data()); NLMSG_OK(message, left);
         message = NLMSG_NEXT(message, left)) {
      if (message->nlmsg_type != SOCK_DIAG_BY_FAMILY) return message->nlmsg_type == NLMSG_DONE;
      ListedSocket listed = ReadListing(message);
      const auto found = node_by_inode_.find(listed.peer_inode);
      if (found != node_by_inode_.end() && !listed.name.empty() &&
          ends_[found->second].peer.empty()) {
        SetPeer(found->second, std::move(listed.name));
      }
    }
  }
  return false;
}

Fate RadioSockets::Deliver(int node, const std::string& bytes) {
  End& end = ends_[node];
  if (end.peer.empty()) return Fate::kNotListening;
  Address to(end.peer);
  if (sendto(end.socket.get(), bytes.data(), bytes.size(), 0, to.generic(), to.size) >= 0) {
    return Fate::kReceived;
  }
  if (errno == EAGAIN) return Fate::kOverrun;
  // It has closed that socket, and may have connected another.
  end.peer.clear();
  return Fate::kNotListening;
}

}  // namespace lockstep::net
