// What the cases use of glibc's and musl lacks. The musl builds include this before each source.
#ifndef TESTS_SUPPORT_MUSL_H_
#define TESTS_SUPPORT_MUSL_H_

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define TEMP_FAILURE_RETRY(call)                               \
  ({                                                           \
    long outcome;                                              \
    while ((outcome = (call)) < 0 && errno == EINTR) continue; \
    outcome;                                                   \
  })

#define SYS_futex_waitv 449
#define tgkill(...) syscall(SYS_tgkill, __VA_ARGS__)
#define epoll_pwait2(...) syscall(SYS_epoll_pwait2, __VA_ARGS__, 8)
#define closefrom(first) syscall(SYS_close_range, first, ~0U, 0)

static inline struct timespec OnWallClock(clockid_t clock, const struct timespec* deadline) {
  struct timespec now;
  struct timespec wall;
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &wall);
  const long sum = (wall.tv_sec + deadline->tv_sec - now.tv_sec) * 1000000000 + wall.tv_nsec +
                   deadline->tv_nsec - now.tv_nsec;
  return (struct timespec){sum / 1000000000, sum % 1000000000};
}

#define ON_WALL_CLOCK(...) ((struct timespec[]){OnWallClock(__VA_ARGS__)})
#define sem_clockwait(semaphore, ...) sem_timedwait(semaphore, ON_WALL_CLOCK(__VA_ARGS__))
#define pthread_mutex_clocklock(lock, ...) pthread_mutex_timedlock(lock, ON_WALL_CLOCK(__VA_ARGS__))
#define pthread_rwlock_clockwrlock(lock, ...) \
  pthread_rwlock_timedwrlock(lock, ON_WALL_CLOCK(__VA_ARGS__))
#define pthread_cond_clockwait(condition, lock, ...) \
  pthread_cond_timedwait(condition, lock, ON_WALL_CLOCK(__VA_ARGS__))

#endif  // TESTS_SUPPORT_MUSL_H_
