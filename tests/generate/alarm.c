// A car alarm. It arms 20 s after the car is closed and locked. A door that opens then sets off the
// horn for 30 s and the lights for 300 s. An argument names a fault to seed.
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

static enum { kIdle, kArming, kArmed, kSounding, kFlashing, kSilent } state = kIdle;
static bool closed, locked;
static const char* fault = "";
static int timer;

static bool Has(const char* name) { return strcmp(fault, name) == 0; }

static void Enter(int next, int seconds, const char* outputs) {
  state = next;
  timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {seconds}}, NULL);
  fputs(outputs, stdout);
  fflush(stdout);
}

static void Expire(void) {
  if (state == kArming) {
    Enter(kArmed, 0, "armedOn\n");
  } else if (state == kSounding) {
    Enter(kFlashing, 270, "soundOff\n");
  } else {
    Enter(kSilent, 0, "soundOff\nflashOff\n");
  }
}

static void Take(const char* input) {
  const bool opens = strcmp(input, "open\n") == 0;
  const bool unlocks = strcmp(input, "unlock\n") == 0;
  closed = !opens && (closed || strcmp(input, "close\n") == 0);
  locked = !unlocks && (locked || strcmp(input, "lock\n") == 0);
  if (state == kIdle && closed && locked) {
    Enter(kArming, Has("early-arming") ? 19 : 20, "");
  } else if (state == kArming && (unlocks || (opens && !Has("arms-open")))) {
    Enter(kIdle, 0, "");
  } else if (state == kArmed && opens) {
    Enter(kSounding, Has("long-horn") ? 31 : 30,
          Has("no-flash") ? "armedOff\nsoundOn\n" : "armedOff\nflashOn\nsoundOn\n");
  } else if (state == kArmed && unlocks) {
    closed = false;  // The model goes on from here as if the car were open and locked.
    locked = true;
    Enter(kIdle, 0, Has("stays-armed") ? "" : "armedOff\n");
  } else if (state == kSilent && closed) {
    Enter(kArmed, 0, "armedOn\n");
  } else if (state >= kSounding && unlocks) {
    const char* outputs = Has("keeps-flashing") ? "soundOff\n" : "soundOff\nflashOff\n";
    Enter(kIdle, 0, state == kSilent ? "" : outputs);
  }
}

int main(int count, char** words) {
  if (count > 1) fault = words[1];
  timer = timerfd_create(CLOCK_MONOTONIC, 0);
  setvbuf(stdin, NULL, _IONBF, 0);
  for (char line[16];;) {
    struct pollfd sources[] = {{timer, POLLIN}, {STDIN_FILENO, POLLIN}};
    poll(sources, 2, -1);
    if (sources[0].revents != 0) {
      Expire();
    } else if (fgets(line, sizeof line, stdin) != NULL) {
      Take(line);
    } else {
      return 0;
    }
  }
}
