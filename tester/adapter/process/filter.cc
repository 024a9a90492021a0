#include "tester/adapter/process/filter.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "vclock/base/errors.h"
#include "vclock/base/real_time.h"
#include "vclock/base/spawn.h"
#include "vclock/base/streams.h"

namespace lockstep::adapter {
namespace {

constexpr auto kPatience = std::chrono::seconds(10);

}  // namespace

absl::Status Filter::Start(std::vector<std::string> command, const std::string& folder) {
  ASSIGN_OR_RETURN(vclock::StreamEnds ends, vclock::SocketToChild());
  name_ = command.front();
  socket_ = std::move(ends.ours);
  const int theirs = ends.theirs.get();
  vclock::Command filter = {.arguments = command, .directory = folder, .stdio = {theirs, theirs}};
  ASSIGN_OR_RETURN(pid_, Prefixed("the filter", vclock::StartHelper(std::move(filter))));
  return absl::OkStatus();
}

Filter::~Filter() {
  if (pid_ <= 0 || waitpid(pid_, nullptr, WNOHANG) != 0) return;  // The world may have reaped it.
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

absl::Status Filter::Broken(absl::string_view how) const {
  return absl::UnavailableError(absl::StrCat("the filter ", name_, " ", how));
}

absl::StatusOr<std::string> Filter::Ask(absl::string_view question) {
  const vclock::RealInstant limit = vclock::RealClock::now() + kPatience;
  for (;;) {
    const auto answer = answers_.Take();
    if (!answer.ok()) return Broken("printed a line of more than 1 MiB");
    if (*answer && !question.empty()) return Broken("printed a line that answers nothing");
    if (*answer) return std::string(answer->value_or(""));
    const vclock::Duration left = limit - vclock::RealClock::now();
    if (left.count() <= 0) {
      return Broken("gave no answer in 10s of real time; it must flush each line");
    }
    pollfd entry = {socket_.get(),
                    static_cast<short>(question.empty() ? POLLIN : POLLIN | POLLOUT)};
    const timespec timeout = vclock::ToTimespec(left);
    if (ppoll(&entry, 1, &timeout, nullptr) <= 0) continue;
    if (entry.revents == POLLOUT) {
      const ssize_t sent =
          send(socket_.get(), question.data(), question.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      question.remove_prefix(std::max<ssize_t>(sent, 0));
      continue;
    }
    std::string bytes;
    if (vclock::ReadSome(socket_.get(), bytes) <= 0) {
      return Broken("has ended; it must answer one line for each until its input ends");
    }
    answers_.Append(bytes);
  }
}

absl::StatusOr<std::string> Filter::Apply(absl::string_view direction, absl::string_view frame) {
  ASSIGN_OR_RETURN(const auto answer,
                   Ask(absl::StrCat(direction, " ", absl::BytesToHexString(frame), "\n")));
  absl::string_view text = answer;
  if (absl::ConsumePrefix(&text, "error")) {
    return absl::DataLossError(Quote(absl::StripAsciiWhitespace(text)));
  }
  if (text.size() % 2 == 0 && std::ranges::all_of(text, absl::ascii_isxdigit)) {
    return absl::HexStringToBytes(text);
  }
  return Broken("answered " + Quote(text) + ", which is neither hex digits nor an error");
}

}  // namespace lockstep::adapter
