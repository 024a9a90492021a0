// The interrupt controller of a field bus's master card, written from interrupts.uml. It reads a
// signal's name on each line, and prints what it does.
//
// `controller --fault NAME` seeds one of the faults that demo.txt describes.
#define _GNU_SOURCE
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { kMillisecond = 1000000, kSecond = 1000000000, kBuffers = 3 };

typedef enum { kUnknown, kYes, kNo } Latch;
typedef enum { kCoreTimer, kMailboxTimer, kPowerTimer, kLampTimer, kTimers } Timer;

static const char* fault = "";
static int64_t now;
static int64_t deadlines[kTimers];  // 0 for a timer that does not run.

static enum { kOffline, kReceiving, kRetrying, kSuspended } mode;
static enum { kEmpty, kSignalled, kReminded } mailbox;
static enum { kGood, kDipping, kFailed, kRecovering } power;
static enum { kDark, kLit, kUnlit } lamp;
static int filled;
static int errors;

// What has come of the next frame's signals.
static bool interrupted;
static Latch has_error;
static Latch resets_pointer;

static bool Is(const char* one, const char* other) { return strcmp(one, other) == 0; }
static bool IsOnline(void) { return mode == kReceiving || mode == kRetrying; }

// A time of 0 stops it.
static void SetTimer(Timer timer, int64_t milliseconds) {
  deadlines[timer] = milliseconds == 0 ? 0 : now + (milliseconds * kMillisecond);
}

static void SetLamp(int state) {
  if ((state == kLit) != (lamp == kLit)) puts(state == kLit ? "LampOn" : "LampOff");
  lamp = state;
  SetTimer(kLampTimer, state == kDark ? 0 : 500);
}

static void CloseMailbox(void) {
  if (mailbox != kEmpty) puts("IrqOff");
  mailbox = kEmpty;
  SetTimer(kMailboxTimer, 0);
}

static void Receive(int buffers) {
  mode = kReceiving;
  filled = buffers;
  SetTimer(kCoreTimer, filled == 0 || filled == kBuffers ? 0 : 100);
}

// The host has taken the telegram, or missed it. A retry that is under way finishes first.
static void Drain(const char* how) {
  CloseMailbox();
  puts(how);
  if (mode == kReceiving) {
    errors = 0;
    Receive(0);
  }
}

static void GoOnline(void) {
  puts("Running");
  Receive(0);
  SetLamp(kDark);
}

static void GoOffline(bool is_bus_fault) {
  puts("Stopped");
  if (is_bus_fault) puts("BusFault");
  mode = kOffline;
  errors = 0;
  SetTimer(kCoreTimer, 0);
  CloseMailbox();
  if (is_bus_fault) SetLamp(kLit);
}

static void OnGoodFrame(void) {
  if (mode == kOffline) puts("Spurious");
  if (mode != kReceiving) return;
  if (filled == kBuffers) {
    puts("Overrun");
    return;
  }
  Receive(filled + 1);
  printf("Store%d\n", filled);
  if (filled < kBuffers) return;
  puts("IrqOn");
  mailbox = kSignalled;
  SetTimer(kMailboxTimer, 20);
  if (Is(fault, "late-reminder")) deadlines[kMailboxTimer] += 1000;
}

static void OnBadFrame(void) {
  if (!IsOnline()) return;
  if (++errors == (Is(fault, "patient") ? 4 : 3)) {
    GoOffline(true);
    return;
  }
  puts("Repeat");
  mode = kRetrying;
  SetTimer(kCoreTimer, 2);
}

static void OnPointerReset(void) {
  if (!IsOnline()) return;
  puts("Flushed");
  errors = 0;
  Receive(0);
  CloseMailbox();
}

static void OnFrameSignal(const char* name) {
  if (Is(name, "Interrupt")) interrupted = true;
  if (Is(name, "AnyError")) has_error = kYes;
  if (Is(name, "NoError") && !(has_error == kYes && Is(fault, "sticky-error"))) has_error = kNo;
  if (Is(name, "ResetInterruptReceivePointer")) resets_pointer = kYes;
  if (Is(name, "NoResetInterruptReceivePointer")) resets_pointer = kNo;
  if (!interrupted || resets_pointer == kUnknown) return;
  if (resets_pointer == kYes) {
    OnPointerReset();
  } else if (has_error == kYes) {
    OnBadFrame();
  } else if (has_error == kNo) {
    OnGoodFrame();
  } else {
    return;
  }
  interrupted = false;
  has_error = resets_pointer = kUnknown;
}

static void SetPower(int state) {
  power = state;
  SetTimer(kPowerTimer, state == kDipping ? 1 : state == kRecovering ? 50 : 0);
}

static void OnSignal(const char* name) {
  if (Is(name, "Start")) {
    if (mode == kOffline && power == kGood) GoOnline();
  } else if (Is(name, "Stop")) {
    if (IsOnline()) GoOffline(false);
    mode = kOffline;
  } else if (Is(name, "HostRead")) {
    if (mailbox == kEmpty) {
      puts("NoData");
    } else {
      Drain("Data");
    }
  } else if (Is(name, "PowerFail")) {
    if (power == kGood || power == kRecovering) SetPower(power == kGood ? kDipping : kFailed);
  } else if (Is(name, "PowerOk")) {
    if (power == kDipping || power == kFailed) SetPower(power == kDipping ? kGood : kRecovering);
  } else {
    OnFrameSignal(name);
  }
}

static void OnCoreTimeout(void) {
  if (mode == kReceiving) {
    puts("Discard");
    Receive(0);
  } else if (filled == kBuffers && mailbox == kEmpty) {
    errors = 0;
    Receive(0);
  } else {
    Receive(Is(fault, "forgetful") ? 0 : filled);
  }
}

static void OnMailboxTimeout(void) {
  if (mailbox == kReminded) {
    Drain("Lost");
    return;
  }
  puts("Reminder");
  mailbox = kReminded;
  SetTimer(kMailboxTimer, 30);
}

static void OnPowerTimeout(void) {
  SetPower(power == kDipping ? kFailed : kGood);
  if (power == kGood && mode == kSuspended) GoOnline();
  if (power == kFailed && IsOnline()) {
    GoOffline(false);
    mode = kSuspended;
  }
}

static void OnLampTimeout(void) { SetLamp(lamp == kLit ? kUnlit : kLit); }

// Returns the next deadline, or 0.
static int64_t ServeTimers(void) {
  static void (*const kHandlers[kTimers])(void) = {OnCoreTimeout, OnMailboxTimeout, OnPowerTimeout,
                                                   OnLampTimeout};
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  now = ((int64_t)time.tv_sec * kSecond) + time.tv_nsec;
  for (int timer = 0; timer < kTimers; ++timer) {
    if (deadlines[timer] != 0 && deadlines[timer] <= now) kHandlers[timer]();
  }
  int64_t next = 0;
  for (int timer = 0; timer < kTimers; ++timer) {
    if (deadlines[timer] != 0 && (next == 0 || deadlines[timer] < next)) next = deadlines[timer];
  }
  return next;
}

int main(int count, char** arguments) {
  if (count == 3 && Is(arguments[1], "--fault")) fault = arguments[2];
  if (count > 1 && !Is(fault, "forgetful") && !Is(fault, "patient") &&
      !Is(fault, "late-reminder") && !Is(fault, "sticky-error")) {
    fputs("usage: controller [--fault forgetful|patient|late-reminder|sticky-error]\n", stderr);
    return 2;
  }

  // A line in a buffer of ours would be hidden from ppoll.
  setvbuf(stdin, NULL, _IONBF, 0);
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (;;) {
    const int64_t next = ServeTimers();
    const struct timespec wait = {(next - now) / kSecond, (next - now) % kSecond};
    struct pollfd input = {.fd = fileno(stdin), .events = POLLIN};
    if (ppoll(&input, 1, next == 0 ? NULL : &wait, NULL) <= 0) continue;
    char line[64];
    if (fgets(line, sizeof line, stdin) == NULL) return 0;
    line[strcspn(line, "\r\n")] = '\0';
    ServeTimers();
    OnSignal(line);
  }
}
