// Waits in the way that its argument names, mostly for ever.
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>

namespace shop {

std::mutex till;
std::condition_variable restocked;
pthread_rwlock_t prices = PTHREAD_RWLOCK_INITIALIZER;
sem_t baskets;

[[gnu::noinline]] void AwaitStock() {
  std::unique_lock lock(till);
  restocked.wait(lock, [] { return false; });
}

[[gnu::noinline]] void LockAbandonedTill() {
  std::thread([] { till.lock(); }).join();
  till.lock();
}

}  // namespace shop

namespace {

void Read(int descriptor) {
  char byte = 0;
  _exit(read(descriptor, &byte, 1) < 0 ? 2 : 0);
}

void AwaitInSet(int descriptor) {
  const int set = epoll_create1(0);
  epoll_event event = {EPOLLIN};
  epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &event);
  epoll_wait(set, &event, 1, -1);
}

int Pipe() {
  std::array<int, 2> ends{};
  return pipe(ends.data()) == 0 ? ends[0] : -1;
}

int Socket() { return socket(AF_INET, SOCK_DGRAM, 0); }

void AwaitSemaphoreInFile() {
  const int file = open("semaphore", O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, sizeof(sem_t)) != 0) return;
  auto* semaphore = static_cast<sem_t*>(
      mmap(nullptr, sizeof(sem_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  sem_init(semaphore, 1, 0);
  sem_wait(semaphore);
}

// The second run in a folder has one more.
void Nap() {
  const int naps = open("napped", O_CREAT | O_EXCL, 0600) >= 0 ? 10'000 : 10'001;
  for (int nap = 0; nap < naps; ++nap) usleep(1000);
  _exit(0);
}

// Each step under the lock passes a switch point.
void CountUnderEveryLock() {
  pthread_spinlock_t spin{};
  pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 2);
  std::shared_timed_mutex shared;
  std::timed_mutex timed;
  std::array<int, 3> counts{};
  const auto add = [&](size_t which) {
    const int before = counts[which];
    std::ignore = access("/", F_OK);
    counts[which] = before + 1;
  };
  const auto count = [&] {
    pthread_spin_lock(&spin);
    add(0);
    pthread_spin_unlock(&spin);
    pthread_barrier_wait(&barrier);
    if (counts[0] != 2) _exit(1);
    if (const std::unique_lock lock(shared); lock) add(1);
    if (const std::unique_lock lock(timed, std::chrono::seconds(1)); lock) add(2);
  };
  std::thread other(count);
  count();
  other.join();
  _exit(counts == std::array{2, 2, 2} ? 0 : 1);
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string, std::function<void()>> ways = {
      {"condition", shop::AwaitStock},
      {"abandoned", shop::LockAbandonedTill},
      {"semaphore", [] { sem_init(&shop::baskets, 0, 0), sem_wait(&shop::baskets), _exit(0); }},
      {"rwlock",
       [] { pthread_rwlock_rdlock(&shop::prices), pthread_rwlock_wrlock(&shop::prices); }},
      {"pipe", [] { Read(Pipe()); }},
      {"child", [] { fork() == 0 ? Read(Pipe()) : void(wait(nullptr)); }},
      {"pipe-in-set", [] { AwaitInSet(Pipe()); }},
      {"signal", [] { pause(); }},
      {"socket", [] { Read(Socket()); }},
      {"socket-in-set", [] { AwaitInSet(Socket()); }},
      {"input", [] { Read(STDIN_FILENO); }},
      {"file-semaphore", AwaitSemaphoreInFile},
      {"naps", Nap},
      {"every-lock", CountUnderEveryLock}};
  ways.at(count == 2 ? words[1] : "")();
  return 2;
}
