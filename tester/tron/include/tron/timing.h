// Threads, locks and time for programs that are tested with `lockstep tron`. Each tron_ name points
// at the pthread function on the host's clock, and at one that asks the virtual clock under -Q.
// Sources written for UPPAAL TRON 1.5 compile with it. See tron.md in the manual.
#ifndef TRON_TIMING_H_
#define TRON_TIMING_H_

#include <errno.h>
#include <pthread.h>
#include <time.h>

// NOLINTBEGIN(readability-identifier-naming)

#pragma GCC visibility push(default)
extern "C" {

enum TKMode_t { TKHostClock = 0, TKLogClock = 1, TKExtClock = 2 };
extern TKMode_t TKMode;

// These return 0, or an error number. `reg` makes the calling thread hold virtual time back while
// it runs. Inside the tester -Q decides the clock, and a call that asks for another one fails.
int setHostClock();
int setLogicalClock(bool reg = true);
int setLogicalClockService(bool reg = true, int port = 6521);

// For a program of its own, which joins the clock of a tester that runs with -Q.
int setSocketClock(const char* host, int port = 6521, bool reg = true);

extern int (*tron_thread_create)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

// A deactivated thread does not hold time back, so it may block on a socket or in pthread_join.
extern void (*tron_thread_deactivate)();
extern void (*tron_thread_activate)();

extern int (*tron_mutex_init)(pthread_mutex_t*, const pthread_mutexattr_t*);
extern int (*tron_mutex_destroy)(pthread_mutex_t*);
extern int (*tron_mutex_lock)(pthread_mutex_t*);
extern int (*tron_mutex_unlock)(pthread_mutex_t*);

extern int (*tron_cond_init)(pthread_cond_t*, const pthread_condattr_t*);
extern int (*tron_cond_destroy)(pthread_cond_t*);
extern int (*tron_cond_wait)(pthread_cond_t*, pthread_mutex_t*);
extern int (*tron_cond_timedwait)(pthread_cond_t*, pthread_mutex_t*, const struct timespec*);
extern void (*tron_cond_signal)(pthread_cond_t*);
extern void (*tron_cond_broadcast)(pthread_cond_t*);

// The clock that tron_cond_timedwait counts on.
extern void (*tron_gettime)(struct timespec*);

// Between an object and the id by which other processes know it. The host's clock has no ids, and
// gives -1 and null.
extern int (*tron_mutex_publish)(pthread_mutex_t*);
extern int (*tron_cond_publish)(pthread_cond_t*);
extern pthread_mutex_t* (*tron_mutex_get)(int);
extern pthread_cond_t* (*tron_cond_get)(int);
}
#pragma GCC visibility pop

// NOLINTEND(readability-identifier-naming)

#endif  // TRON_TIMING_H_
