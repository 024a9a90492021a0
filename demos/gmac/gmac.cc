// A gMAC node, as its firmware would be built for a host: mac.h is the protocol, and this is the
// board. The crystal is the monotonic clock, the wake-up timer a POSIX timer, and the radio a Unix
// datagram socket at the path in LOCKSTEP_RADIO.
//
//   gmac [--median] [--guard TICKS] [--tail TICKS] [--slots A,B,...] [--trace] [--fault NAME]
//
// Node N, from LOCKSTEP_NODE, takes entry N of --slots, which repeats; by default that is 0 to 9.
// With --trace it prints `frame NUMBER` as it wakes, and `heard FIRST_SLOT LAST_SLOT` at a message.
#include <err.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <charconv>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <sstream>
#include <string_view>
#include <utility>

#include "mac.h"

namespace gmac {
namespace {

constexpr int64_t kBillion = 1'000'000'000;

// Counts ticks from power-on, and raises SIGALRM at a chosen one.
class Crystal {
 public:
  Crystal() {
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarm, nullptr);  // Except while the node sleeps.
    std::signal(SIGALRM, [](int) {});
    if (timer_create(CLOCK_MONOTONIC, nullptr, &timer_) != 0) err(1, "timer_create");
  }

  int64_t Now() const {
    const int64_t time = Nanoseconds() - power_on_;
    return (time / kBillion * kTicksPerSecond) + (time % kBillion * kTicksPerSecond / kBillion);
  }

  void WakeAt(int64_t tick) {
    if (std::exchange(armed_for_, tick) == tick) return;
    const int64_t time =
        power_on_ + (tick / kTicksPerSecond * kBillion) +
        (((tick % kTicksPerSecond * kBillion) + kTicksPerSecond - 1) / kTicksPerSecond);
    const itimerspec setting = {.it_value = {time / kBillion, time % kBillion}};
    if (timer_settime(timer_, TIMER_ABSTIME, &setting, nullptr) != 0) err(1, "timer_settime");
  }

 private:
  static int64_t Nanoseconds() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (now.tv_sec * kBillion) + now.tv_nsec;
  }

  int64_t power_on_ = Nanoseconds();
  timer_t timer_{};
  int64_t armed_for_ = -1;
};

class Radio {
 public:
  explicit Radio(std::string_view path) {
    sockaddr_un address = {.sun_family = AF_UNIX};
    const auto* generic = reinterpret_cast<sockaddr*>(&address);
    // With no name given, the kernel picks one. Frames can come only to a socket that has one.
    if (bind(socket_, generic, sizeof address.sun_family) != 0) err(1, "bind");
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    if (connect(socket_, generic, sizeof address) != 0) err(1, "%s", address.sun_path);
    Send({});  // An empty datagram tells the other end where we are.
  }

  void Send(const Message& message) const {
    if (send(socket_, message.data(), message.size(), 0) < 0) err(1, "send");
  }

  // Sleeps until a message comes. Returns an empty one if the timer is first.
  Message Await() const {
    sigset_t none;
    sigemptyset(&none);
    pollfd radio = {socket_, POLLIN};
    if (ppoll(&radio, 1, nullptr, &none) <= 0) return {};
    Message message(kSlotTicks);
    message.resize(std::max<ssize_t>(recv(socket_, message.data(), message.size(), 0), 0));
    return message;
  }

 private:
  int socket_ = socket(AF_UNIX, SOCK_DGRAM, 0);
};

[[noreturn]] void Run(Mac mac, const Radio& radio, bool trace) {
  Crystal crystal;
  Message message;
  for (;;) {
    const int64_t now = crystal.Now();
    while (mac.due() <= now) {
      const Mac::Task task = mac.Step();
      if (task == Mac::Task::kSend) radio.Send(mac.Compose());
      if (task == Mac::Task::kWake && trace) std::printf("frame %" PRId64 "\n", mac.frame());
    }
    if (!message.empty()) {
      const Heard heard = mac.Receive(now, std::exchange(message, {}));
      if (trace) std::printf("heard %d %d\n", heard.first_slot, heard.last_slot);
      continue;  // A correction may have made a task due.
    }
    std::fflush(stdout);
    crystal.WakeAt(mac.due());
    message = radio.Await();
  }
}

int Number(std::string_view text, int least, int most) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end() && number >= least && number <= most) return number;
  errx(2, "'%s' is not a number from %d to %d", std::string(text).c_str(), least, most);
}

int SlotOf(int node, const std::string& list) {
  std::vector<int> slots;
  std::istringstream items(list + ",");
  for (std::string item; std::getline(items, item, ',');) {
    slots.push_back(Number(item, 0, kActiveSlots - 1));
  }
  return slots[node % slots.size()];
}

[[noreturn]] void Main(const std::vector<std::string>& words) {
  Settings settings;
  std::string slots = "0,1,2,3,4,5,6,7,8,9";
  bool trace = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto takes = [&](const char* flag) { return words[i] == flag && i + 1 < words.size(); };
    if (words[i] == "--median") {
      settings.median = true;
    } else if (words[i] == "--trace") {
      trace = true;
    } else if (takes("--guard")) {
      settings.guard = Number(words[++i], 1, kSlotTicks);
    } else if (takes("--tail")) {
      settings.tail = Number(words[++i], 1, kSlotTicks);
    } else if (takes("--slots")) {
      slots = words[++i];
    } else if (takes("--fault")) {
      settings.fault = words[++i];
    } else {
      errx(2, "'%s' is no flag, or lacks its value", words[i].c_str());
    }
  }
  const std::vector<std::string> faults = {"", "short-guard", "missed-sync", "wrong-slot"};
  if (std::ranges::count(faults, settings.fault) == 0) errx(2, "there is no such fault");
  if (settings.guard + settings.tail + 2 > kSlotTicks) errx(2, "the guard and tail fill the slot");
  const char* node = std::getenv("LOCKSTEP_NODE");
  const char* radio = std::getenv("LOCKSTEP_RADIO");
  if (node == nullptr || radio == nullptr) errx(2, "set LOCKSTEP_NODE and LOCKSTEP_RADIO");
  settings.slot = SlotOf(Number(node, 0, INT32_MAX), slots);
  Run(Mac(settings), Radio(radio), trace);
}

}  // namespace
}  // namespace gmac

int main(int count, char** words) { gmac::Main({words + 1, words + count}); }
