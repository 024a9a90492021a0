// An adapter as TRON's users write them, with a C++ runtime of its own. It answers ping(v, signal)
// with pong(v, signal) after 25 ms. Its first word picks a variation.
#include <cstddef>
#include <deque>
#include <iostream>
#include <stdexcept>
#include <string>

#include "tron/adapter.h"
#include "tron/timing.h"

static_assert(offsetof(Reporter, getInitialValue) == 8 * sizeof(void*), "TRON's slots have moved");

namespace {

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct Echo : TestAdapter {
  Echo(Reporter* reporter, const std::string& variation) : TestAdapter(reporter), mode(variation) {
    start = [](TestAdapter*) { std::cout << "started on clock " << TKMode << std::endl; };
    perform = [](TestAdapter* self, int32_t, uint16_t, const int32_t* data) {
      static_cast<Echo*>(self)->Take(data);
    };
    const int32_t ping = rep->getInputEncoding(rep, "ping");
    rep->addVarToInput(rep, ping, "asked");
    rep->addBoundsToInput(rep, ping, "low", "high");
    pong = rep->getOutputEncoding(rep, "pong");
    rep->addBoundsToOutput(rep, pong, "low", "high");
    rep->addVarToOutput(rep, pong, "answered");
    rep->setTimeUnit(rep, 10'000);
    rep->setTimeout(rep, mode == "long" ? 100'000 : mode == "brief" ? 30 : 1000);
    std::cout << "answered starts at " << rep->getInitialValue(rep, "answered") << "; "
              << rep->getErrorMessage(rep, rep->getInputEncoding(rep, "pign")) << std::endl;
    tron_cond_init(&changed, nullptr);
    const auto run = [](void* self) -> void* {
      static_cast<Echo*>(self)->Answer();
      pthread_exit(nullptr);
    };
    tron_thread_create(&thread, nullptr, run, this);
  }

  ~Echo() override {
    tron_mutex_lock(&lock);
    over = true;
    tron_cond_signal(&changed);
    tron_mutex_unlock(&lock);
    pthread_join(thread, nullptr);
    std::cout << "deleted" << (pings > 0 ? " after some pings" : "") << std::endl;
  }

  void Take(const int32_t* data) {
    if (mode == "throw") throw std::runtime_error("out of paper");
    if (mode != "vague")
      rep->reportPicked(rep, 0, mode == "outside" ? 11 : (data[1] + data[2]) / 2.);
    tron_mutex_lock(&lock);
    ++pings;
    asked.push_back(data[0]);
    tron_cond_broadcast(&changed);
    tron_mutex_unlock(&lock);
  }

  void Sleep(long nanoseconds) {
    timespec until;
    tron_gettime(&until);
    until.tv_sec += (until.tv_nsec + nanoseconds) / 1'000'000'000;
    until.tv_nsec = (until.tv_nsec + nanoseconds) % 1'000'000'000;
    while (tron_cond_timedwait(&changed, &lock, &until) != ETIMEDOUT) {
    }
  }

  void Answer() {
    try {
      std::stoi("not a number");
    } catch (const std::invalid_argument&) {
      tron_mutex_lock(&lock);
    }
    while (!over) {
      if (asked.empty()) {
        tron_cond_wait(&changed, &lock);
        continue;
      }
      const int32_t low = mode == "drift" || mode == "vague" ? 9 : 7;
      const int32_t data[] = {low, low + 1, asked.front()};
      asked.pop_front();
      Sleep(mode == "late" ? 50'000'000 : 25'000'000);
      tron_mutex_unlock(&lock);
      rep->report_now(rep, pong, mode == "short" ? 2 : 3, data);
      tron_mutex_lock(&lock);
    }
    tron_mutex_unlock(&lock);
  }

  const std::string mode;
  int32_t pong = 0;
  pthread_t thread{};
  pthread_cond_t changed{};
  std::deque<int32_t> asked;
  int pings = 0;
  bool over = false;
};

}  // namespace

extern "C" TestAdapter* adapter_new(Reporter* reporter, int argc, const char* args[]) {
  return new Echo(reporter, argc > 0 ? args[0] : "");
}

extern "C" void adapter_delete(void* adapter) { delete static_cast<Echo*>(adapter); }

#ifdef ECHO_PROGRAM
// With a port, it joins that clock and sleeps. Otherwise it embeds the tester.
int main(int argc, const char* argv[]) {
  if (argc != 2) {
    set_main_adapter_new(reinterpret_cast<void*>(adapter_new));
    set_main_adapter_delete(reinterpret_cast<void*>(adapter_delete));
    return tron_main(argc, argv);
  }
  if (setSocketClock("127.0.0.1", std::stoi(argv[1])) != 0) return 1;
  pthread_cond_t* never = tron_cond_get(0);
  std::cout << "joined as " << TKMode << " with " << tron_cond_publish(never) << std::endl;
  timespec time = {3, 500'000'000};
  tron_mutex_lock(&lock);
  const bool timed_out = tron_cond_timedwait(never, &lock, &time) == ETIMEDOUT;
  tron_gettime(&time);
  std::cout << "woke " << timed_out << " at " << time.tv_sec << " " << time.tv_nsec << std::endl;
}
#endif
