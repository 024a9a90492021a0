// Usage: egg_timer racy|fixed
// Prints "pong" 5 ms after a "ping", unless "stop" comes first. The racy one looks only at a flag
// when it wakes, so it misses a stop and a new ping that both come before that.
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool fixed;
static bool running;
static long orders;

static void* Count(void* unused) {
  pthread_mutex_lock(&mutex);
  while (true) {
    while (!running) pthread_cond_wait(&changed, &mutex);
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += 5000000;
    end.tv_sec += end.tv_nsec / 1000000000;
    end.tv_nsec %= 1000000000;
    const long order = orders;
    bool rang = false;
    while (!rang && (fixed ? orders == order : running)) {
      rang = pthread_cond_timedwait(&changed, &mutex, &end) == ETIMEDOUT;
    }
    if (!rang || !running || (fixed && orders != order)) continue;
    running = false;
    puts("pong");
  }
  return unused;
}

int main(int count, char** words) {
  fixed = count > 1 && strcmp(words[1], "fixed") == 0;
  pthread_t counter;
  pthread_create(&counter, NULL, Count, NULL);
  for (char line[16]; fgets(line, sizeof line, stdin) != NULL;) {
    pthread_mutex_lock(&mutex);
    running = strcmp(line, "ping\n") == 0;
    ++orders;
    pthread_mutex_unlock(&mutex);
    pthread_cond_signal(&changed);
  }
  return 0;
}
