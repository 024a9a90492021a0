#include "absl/strings/str_cat.h"
#include "tester/tron/clock.h"
#include "vclock/base/errors.h"
#include "vclock/base/streams.h"

namespace lockstep::tron {

ClockServer::ClockServer(Descriptor listener)
    : RemoteClock([this](int thread, const std::vector<int32_t>& numbers) {
        const auto found = clients_.find(thread);
        if (found == clients_.end()) return;
        std::string bytes;
        for (const int32_t number : numbers) bytes += Int32(number);
        SendAtOnce(found->second.socket, bytes);  // Reading tells whether the thread has gone.
      }),
      listener_(std::move(listener)) {}

void ClockServer::Watch(std::vector<pollfd>& watched) const {
  for (const auto& [thread, client] : clients_) watched.push_back({client.socket.get()});
  watched.push_back({listener_.get()});
}

absl::Status ClockServer::Receive(std::span<const pollfd> watched) {
  auto entry = watched.begin();
  for (auto& [thread, client] : clients_) {
    if ((entry++)->revents != 0) RETURN_IF_ERROR(Read(thread, client));
  }
  std::erase_if(clients_, [](const auto& one) { return one.second.over; });
  if (entry->revents == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(Descriptor accepted, Accept(listener_));
  if (accepted.valid()) clients_[Add()].socket = std::move(accepted);
  return absl::OkStatus();
}

absl::Status ClockServer::Read(int thread, Client& client) {
  if (vclock::ReadSome(client.socket.get(), client.bytes) <= 0) {
    if (!client.bytes.empty()) {
      return Invalid(NameOf(thread), " closed its connection to the clock after a short frame: ",
                     Hex(client.bytes));
    }
    Drop(thread);
    client.over = loss_ = true;
    return absl::OkStatus();
  }
  absl::string_view rest = client.bytes;
  while (!rest.empty() && !client.over) {
    Fields fields(rest);
    if (client.named) {
      ClockRequest request = {static_cast<ClockCall>(fields.Byte())};
      if (!IsCall(request.call)) {
        return Invalid(NameOf(thread), " sent the clock an unknown command: ", Hex(rest));
      }
      for (int i = 0; i < ShapeOf(request.call).arguments; ++i) {
        request.arguments[i] = fields.Int32();
      }
      if (!fields.complete()) break;
      RETURN_IF_ERROR(Submit(thread, request));
      client.over = request.call == ClockCall::kQuit;
    } else {
      Name(thread, fields.String());
      if (!fields.complete()) break;
      client.named = true;
    }
    rest = fields.rest();
  }
  client.bytes.erase(0, client.bytes.size() - rest.size());
  return absl::OkStatus();
}

std::string ClockServer::Unfinished() const {
  for (const auto& [thread, client] : clients_) {
    if (client.bytes.empty()) continue;
    return absl::StrCat(NameOf(thread), " sent the clock a short frame: ", Hex(client.bytes));
  }
  return "";
}

}  // namespace lockstep::tron
