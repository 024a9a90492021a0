#include <arpa/inet.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <limits>
#include <map>
#include <mutex>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tester/tron/clock.h"
#include "tester/tron/clock_protocol.h"
#include "tester/tron/include/tron/timing.h"
#include "tester/tron/wire.h"
#include "vclock/base/descriptor.h"
#include "vclock/base/real_time.h"
#include "vclock/base/terminal.h"

namespace lockstep::tron {
namespace {

using enum ClockCall;
using Replies = std::array<int32_t, 2>;

// The clock's ids of mutexes or of conditions, by their addresses here.
using Ids = std::map<void*, int32_t>;

struct Shared {
  std::string host;
  int port = 0;
  std::atomic<int> threads;
  std::mutex lock;
  Ids mutexes;
  Ids conditions;
};

// Never destroyed, since the program's threads may outlive main.
Shared& Process() {
  static Shared& shared = *new Shared;
  return shared;
}

struct ThreadConnection {
  Descriptor socket;

  ~ThreadConnection() {
    if (socket.valid()) SendAtOnce(socket, std::string(1, static_cast<char>(kQuit)));
    socket = Descriptor();
  }
};
thread_local ThreadConnection connection;

absl::StatusOr<Descriptor> Register(const std::string& name) {
  absl::StatusOr<Descriptor> socket = Connect(Process().host, Process().port);
  if (socket.ok()) SendAtOnce(*socket, ShortString(name));
  return socket;
}

// The test is over. A program of its own ends, and a library's thread stays out of the way.
[[noreturn]] void LoseClock() {
  if (TKMode == TKExtClock) {
    std::fflush(nullptr);
    _exit(0);
  }
  while (true) pause();
}

// It owns nothing, so that a thread can be cancelled in here.
Replies Exchange(int socket, const ClockRequest& request) {
  const Shape shape = ShapeOf(request.call);
  std::array<char, 1 + sizeof request.arguments> frame = {static_cast<char>(request.call)};
  size_t size = 1;
  for (int i = 0; i < shape.arguments; ++i, size += sizeof(int32_t)) {
    const uint32_t argument = htonl(request.arguments[i]);
    std::memcpy(&frame[size], &argument, sizeof argument);
  }
  if (TEMP_FAILURE_RETRY(send(socket, frame.data(), size, MSG_NOSIGNAL)) < 0) LoseClock();
  Replies replies{};
  for (size_t got = 0, all = shape.replies * sizeof(int32_t); got < all;) {
    char* const next = reinterpret_cast<char*>(replies.data()) + got;
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket, next, all - got, 0));
    if (count <= 0) LoseClock();
    got += count;
  }
  for (int32_t& reply : replies) reply = static_cast<int32_t>(ntohl(reply));
  return replies;
}

Replies Ask(ClockCall call, std::array<int32_t, 4> arguments = {}) {
  if (!connection.socket.valid()) {  // Nobody has registered this thread, so it holds nothing back.
    JoinClock("unregistered");
    Exchange(connection.socket.get(), {kDeactivate});
  }
  return Exchange(connection.socket.get(), {call, arguments});
}

int ErrorOf(Replies replies) {
  if (replies[0] == kCallDone) return 0;
  return replies[0] == kCallTimedOut ? ETIMEDOUT : EPERM;
}

// An object with a static initialiser gets its id at its first use.
int32_t IdOf(Ids& ids, void* object, ClockCall create) {
  {
    const std::lock_guard guard(Process().lock);
    if (const auto found = ids.find(object); found != ids.end()) return found->second;
  }
  const int32_t id = Ask(create)[0];
  const std::lock_guard guard(Process().lock);
  return ids.emplace(object, id).first->second;
}

int32_t IdOf(pthread_mutex_t* mutex) { return IdOf(Process().mutexes, mutex, kMutexInit); }
int32_t IdOf(pthread_cond_t* cond) { return IdOf(Process().conditions, cond, kCondInit); }

int Forget(Ids& ids, void* object, ClockCall destroy) {
  std::unique_lock guard(Process().lock);
  const Ids::node_type entry = ids.extract(object);
  guard.unlock();
  if (entry) Ask(destroy, {entry.mapped()});
  return 0;
}

template <typename Object>
Object* ObjectOf(Ids& ids, int id) {
  if (id < 0) return nullptr;
  const std::lock_guard guard(Process().lock);
  auto found = std::ranges::find(ids, id, &Ids::value_type::second);
  if (found == ids.end()) found = ids.emplace(new Object{}, id).first;
  return static_cast<Object*>(found->first);
}

struct NewThread {
  Descriptor socket;
  void* (*run)(void*);
  void* argument;
};

// It owns nothing while `run` runs: pthread_exit may unwind it with another C++ runtime than ours.
void* RunNewThread(void* given) {
  auto* child = static_cast<NewThread*>(given);
  const auto run = child->run;
  void* const argument = child->argument;
  connection.socket = std::move(child->socket);
  delete child;
  return run(argument);
}

// The parent connects, so that the clock waits for the child from the start.
int CreateThread(pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
                 void* argument) {
  absl::StatusOr<Descriptor> socket =
      Register(absl::StrCat("tron_thread_create #", ++Process().threads));
  if (!socket.ok()) return EAGAIN;
  auto* child = new NewThread{*std::move(socket), run, argument};
  const int error = pthread_create(thread, attributes, RunNewThread, child);
  if (error != 0) delete child;
  return error;
}

int TimedWait(pthread_cond_t* cond, pthread_mutex_t* mutex, const timespec* deadline) {
  const auto seconds = static_cast<int32_t>(
      std::clamp<int64_t>(deadline->tv_sec, -1, std::numeric_limits<int32_t>::max()));
  const auto micros = static_cast<int32_t>((deadline->tv_nsec + 999) / 1000);
  return ErrorOf(Ask(kTimedWait, {IdOf(cond), IdOf(mutex), seconds, micros}));
}

void PointAtVirtualClock(TKMode_t mode, const std::string& host, int port) {
  Process().host = host;
  Process().port = port;
  Process().mutexes.clear();
  Process().conditions.clear();
  TKMode = mode;
  tron_thread_create = CreateThread;
  tron_thread_deactivate = [] { Ask(kDeactivate); };
  tron_thread_activate = [] { Ask(kActivate); };
  tron_mutex_init = [](pthread_mutex_t* mutex, const pthread_mutexattr_t* attributes) {
    Forget(Process().mutexes, mutex, kMutexDestroy);
    IdOf(mutex);
    return pthread_mutex_init(mutex, attributes);
  };
  tron_mutex_destroy = [](pthread_mutex_t* mutex) {
    return Forget(Process().mutexes, mutex, kMutexDestroy);
  };
  tron_mutex_lock = [](pthread_mutex_t* it) { return ErrorOf(Ask(kMutexLock, {IdOf(it)})); };
  tron_mutex_unlock = [](pthread_mutex_t* it) { return ErrorOf(Ask(kMutexUnlock, {IdOf(it)})); };
  tron_cond_init = [](pthread_cond_t* cond, const pthread_condattr_t* attributes) {
    Forget(Process().conditions, cond, kCondDestroy);
    IdOf(cond);
    return pthread_cond_init(cond, attributes);
  };
  tron_cond_destroy = [](pthread_cond_t* cond) {
    return Forget(Process().conditions, cond, kCondDestroy);
  };
  tron_cond_wait = [](pthread_cond_t* cond, pthread_mutex_t* mutex) {
    return ErrorOf(Ask(kWait, {IdOf(cond), IdOf(mutex)}));
  };
  tron_cond_timedwait = TimedWait;
  tron_cond_signal = [](pthread_cond_t* cond) { Ask(kSignal, {IdOf(cond)}); };
  tron_cond_broadcast = [](pthread_cond_t* cond) { Ask(kBroadcast, {IdOf(cond)}); };
  tron_gettime = [](timespec* time) {
    const auto [seconds, micros] = Ask(kGetTime);
    *time = {seconds, micros * 1000L};
  };
  tron_mutex_publish = IdOf;
  tron_cond_publish = IdOf;
  tron_mutex_get = [](int id) { return ObjectOf<pthread_mutex_t>(Process().mutexes, id); };
  tron_cond_get = [](int id) { return ObjectOf<pthread_cond_t>(Process().conditions, id); };
}

int RefuseClock(const char* function) {
  vclock::Warn(absl::StrCat(function, " has no effect: the tester's option -Q decides the clock"));
  return ENOTSUP;
}

}  // namespace
}  // namespace lockstep::tron

// Each variable of tron/timing.h, with its value on the host's clock.
#define LOCKSTEP_HOST_FUNCTIONS(SET)                                               \
  SET(tron_thread_create, pthread_create)                                          \
  SET(tron_thread_deactivate, [] {})                                               \
  SET(tron_thread_activate, [] {})                                                 \
  SET(tron_mutex_init, pthread_mutex_init)                                         \
  SET(tron_mutex_destroy, pthread_mutex_destroy)                                   \
  SET(tron_mutex_lock, pthread_mutex_lock)                                         \
  SET(tron_mutex_unlock, pthread_mutex_unlock)                                     \
  SET(tron_cond_init, pthread_cond_init)                                           \
  SET(tron_cond_destroy, pthread_cond_destroy)                                     \
  SET(tron_cond_wait, pthread_cond_wait)                                           \
  SET(tron_cond_timedwait, pthread_cond_timedwait)                                 \
  SET(tron_cond_signal, [](pthread_cond_t* it) { pthread_cond_signal(it); })       \
  SET(tron_cond_broadcast, [](pthread_cond_t* it) { pthread_cond_broadcast(it); }) \
  SET(tron_gettime, [](timespec* time) { clock_gettime(CLOCK_REALTIME, time); })   \
  SET(tron_mutex_publish, [](pthread_mutex_t*) { return -1; })                     \
  SET(tron_cond_publish, [](pthread_cond_t*) { return -1; })                       \
  SET(tron_mutex_get, [](int) -> pthread_mutex_t* { return nullptr; })             \
  SET(tron_cond_get, [](int) -> pthread_cond_t* { return nullptr; })
#define LOCKSTEP_DEFINE(name, value) constinit decltype(name) name = value;
#define LOCKSTEP_ASSIGN(name, value) name = value;

TKMode_t TKMode = TKHostClock;
LOCKSTEP_HOST_FUNCTIONS(LOCKSTEP_DEFINE)

namespace lockstep::tron {

void UseOwnClock(const std::string& host, int port) { PointAtVirtualClock(TKLogClock, host, port); }

void LeaveOwnClock() {
  TKMode = TKHostClock;
  LOCKSTEP_HOST_FUNCTIONS(LOCKSTEP_ASSIGN)
}

void JoinClock(const std::string& name) {
  absl::StatusOr<Descriptor> socket = Register(name);
  if (!socket.ok()) LoseClock();
  connection.socket = *std::move(socket);
}

extern "C" int setHostClock() {
  if (TKMode == TKLogClock) return RefuseClock("setHostClock");
  if (connection.socket.valid()) Ask(kQuit);
  connection.socket = Descriptor();
  LeaveOwnClock();
  return 0;
}

extern "C" int setLogicalClock(bool reg) {
  if (TKMode != TKLogClock) return RefuseClock("setLogicalClock");
  if (reg) tron_thread_activate();
  return 0;
}

extern "C" int setLogicalClockService(bool reg, int port) {
  if (TKMode != TKLogClock || port != Process().port) return RefuseClock("setLogicalClockService");
  return setLogicalClock(reg);
}

extern "C" int setSocketClock(const char* host, int port, bool reg) {
  if (TKMode == TKLogClock) return RefuseClock("setSocketClock");
  absl::StatusOr<Descriptor> socket = ConnectPatiently(host, port, [](vclock::RealInstant next) {
    std::this_thread::sleep_until(next);
    return absl::OkStatus();
  });
  if (!socket.ok()) {
    vclock::Warn(std::string(socket.status().message()));
    return ECONNREFUSED;
  }
  SendAtOnce(*socket, ShortString("main"));
  connection.socket = *std::move(socket);
  PointAtVirtualClock(TKExtClock, host, port);
  if (!reg) tron_thread_deactivate();
  return 0;
}

}  // namespace lockstep::tron
