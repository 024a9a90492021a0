#include "absl/strings/str_cat.h"
#include "tester/tron/clock.h"
#include "vclock/base/status_macros.h"

namespace lockstep::tron {

ClockServer::ClockServer(Descriptor listener)
    : listener_(std::move(listener)),
      scheduler_([this](int thread, const std::vector<int32_t>& numbers) {
        const auto found = connections_.find(thread);
        if (found == connections_.end()) return;
        std::string bytes;
        for (const int32_t number : numbers) bytes += Int32(number);
        SendAtOnce(found->second.socket, bytes);  // Reading tells whether the thread has gone.
      }) {}

void ClockServer::Watch(std::vector<pollfd>& watched) const {
  for (const auto& [thread, connection] : connections_) {
    watched.push_back({connection.socket.get()});
  }
  watched.push_back({listener_.get()});
}

absl::Status ClockServer::Receive(std::span<const pollfd> watched) {
  auto entry = watched.begin();
  for (auto& [thread, connection] : connections_) {
    if ((entry++)->revents == 0) continue;
    RETURN_IF_ERROR(Read(thread, connection));
  }
  std::erase_if(connections_, [](const auto& one) { return one.second.over; });
  if (entry->revents == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(Descriptor accepted, Accept(listener_));
  if (accepted.valid()) connections_[scheduler_.Add()].socket = std::move(accepted);
  return absl::OkStatus();
}

absl::Status ClockServer::Read(int thread, Connection& connection) {
  if (!ReceiveInto(connection.socket, connection.bytes)) {
    if (!connection.bytes.empty()) {
      return absl::InvalidArgumentError(absl::StrCat(
          scheduler_.NameOf(thread),
          " closed its connection to the clock after a short frame: ", Hex(connection.bytes)));
    }
    scheduler_.Drop(thread);
    connection.over = loss_ = true;
    return absl::OkStatus();
  }
  absl::string_view rest = connection.bytes;
  while (!rest.empty() && !connection.over) {
    Fields fields(rest);
    if (connection.named) {
      Request request = {static_cast<Call>(fields.Byte())};
      if (!IsCall(request.call)) {
        return absl::InvalidArgumentError(absl::StrCat(
            scheduler_.NameOf(thread), " sent the clock an unknown command: ", Hex(rest)));
      }
      for (int i = 0; i < ShapeOf(request.call).arguments; ++i) {
        request.arguments[i] = fields.Int32();
      }
      if (!fields.complete()) break;
      RETURN_IF_ERROR(scheduler_.Submit(thread, request));
      connection.over = request.call == Call::kQuit;
    } else {
      scheduler_.Name(thread, fields.String());
      if (!fields.complete()) break;
      connection.named = true;
    }
    rest = fields.rest();
  }
  connection.bytes.erase(0, connection.bytes.size() - rest.size());
  return absl::OkStatus();
}

std::string ClockServer::Unfinished() const {
  for (const auto& [thread, connection] : connections_) {
    if (connection.bytes.empty()) continue;
    return absl::StrCat(scheduler_.NameOf(thread),
                        " sent the clock a short frame: ", Hex(connection.bytes));
  }
  return "";
}

}  // namespace lockstep::tron
