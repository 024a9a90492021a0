// What the racy programs share. Usage: PROGRAM racy|fixed
//
// Each is right as long as a thread runs until it blocks, and those that are ready run in the order
// in which they became so. Under another order the racy one deadlocks, or exits with 1.
#ifndef TESTS_RACES_PROGRAMS_RACE_H_
#define TESTS_RACES_PROGRAMS_RACE_H_

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool fixed;

static inline void ReadKind(int count, char** words) {
  fixed = count == 2 && strcmp(words[1], "fixed") == 0;
  if (fixed || (count == 2 && strcmp(words[1], "racy") == 0)) return;
  fprintf(stderr, "Usage: %s racy|fixed\n", words[0]);
  exit(2);
}

static inline void Expect(bool right, const char* otherwise) {
  if (right) return;
  fprintf(stderr, "race: %s\n", otherwise);
  _exit(1);
}

// For what no race can make fail.
static inline long Must(long value) {
  if (value >= 0) return value;
  perror("unexpected");
  _exit(2);
}

static inline long Now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

#ifndef __cplusplus
static inline void* CallTask(void* task) {
  ((void (*)(void))task)();
  return NULL;
}

static inline pthread_t Start(void (*task)(void)) {
  pthread_t thread;
  Must(-pthread_create(&thread, NULL, CallTask, (void*)task));
  return thread;
}

// These two run the first task here and the second beside it, and wait for both.
static inline void InTwoThreads(void (*first)(void), void (*second)(void)) {
  const pthread_t other = Start(second);
  first();
  pthread_join(other, NULL);
}

static inline void InTwoProcesses(void (*first)(void), void (*second)(void)) {
  if (Must(fork()) == 0) {
    second();
    _exit(0);
  }
  first();
  int status;
  Must(wait(&status));
  if (status != 0) _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 2);
}
#endif

#endif  // TESTS_RACES_PROGRAMS_RACE_H_
