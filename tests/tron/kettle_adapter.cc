// A kettle that whistles 500 ms after it is switched on, unless it is switched off first. Its word:
//   racy     sees only the switch's position when it wakes, and so misses a quick off and on
//   counting counts the switchings too
//   mailbox  is as racy, but `perform` waits until the last switching has been seen
#include <string>

#include "tron/adapter.h"
#include "tron/timing.h"

namespace {

class Kettle : public TestAdapter {
 public:
  Kettle(Reporter* reporter, std::string kind) : TestAdapter(reporter), kind_(std::move(kind)) {
    start = [](TestAdapter*) {};
    perform = [](TestAdapter* self, int32_t channel, uint16_t, const int32_t*) {
      static_cast<Kettle*>(self)->Switch(channel);
    };
    rep->getInputEncoding(rep, "off");
    rep->setTimeUnit(rep, 10'000);
    rep->setTimeout(rep, 2000);
    const auto run = [](void* self) -> void* {
      static_cast<Kettle*>(self)->Heat();
      return nullptr;
    };
    tron_thread_create(&thread_, nullptr, run, this);
  }

  ~Kettle() override {
    tron_mutex_lock(&lock_);
    over_ = true;
    tron_cond_broadcast(&changed_);
    tron_mutex_unlock(&lock_);
    pthread_join(thread_, nullptr);
  }

 private:
  void Switch(int32_t channel) {
    tron_mutex_lock(&lock_);
    while (kind_ == "mailbox" && unseen_ > 0) tron_cond_wait(&seen_, &lock_);
    heating_ = channel == on_;
    ++unseen_;
    tron_cond_broadcast(&changed_);
    tron_mutex_unlock(&lock_);
  }

  void Heat() {
    timespec boils{};
    bool was_heating = false;
    tron_mutex_lock(&lock_);
    while (!over_) {
      if (heating_ && (!was_heating || (kind_ == "counting" && unseen_ > 0))) {
        tron_gettime(&boils);
        boils.tv_sec += (boils.tv_nsec + 500'000'000) / 1'000'000'000;
        boils.tv_nsec = (boils.tv_nsec + 500'000'000) % 1'000'000'000;
      }
      was_heating = heating_;
      unseen_ = 0;
      tron_cond_broadcast(&seen_);
      if (!heating_) {
        tron_cond_wait(&changed_, &lock_);
      } else if (tron_cond_timedwait(&changed_, &lock_, &boils) == ETIMEDOUT) {
        heating_ = false;
        rep->report_now(rep, whistle_, 0, nullptr);
      }
    }
    tron_mutex_unlock(&lock_);
  }

  const std::string kind_;
  const int32_t on_ = rep->getInputEncoding(rep, "on");
  const int32_t whistle_ = rep->getOutputEncoding(rep, "whistle");
  pthread_mutex_t lock_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t changed_ = PTHREAD_COND_INITIALIZER;
  pthread_cond_t seen_ = PTHREAD_COND_INITIALIZER;
  pthread_t thread_{};
  int unseen_ = 0;
  bool heating_ = false;
  bool over_ = false;
};

}  // namespace

extern "C" TestAdapter* adapter_new(Reporter* reporter, int argc, const char* args[]) {
  return new Kettle(reporter, argc > 0 ? args[0] : "");
}

extern "C" void adapter_delete(void* adapter) { delete static_cast<Kettle*>(adapter); }
