// A library that makes a trapped call before any other is initialised, as an auditor or when it is
// relocated.
#include <sys/syscall.h>

static void Yield(void) {
  long number = SYS_sched_yield;
  __asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11");
}

unsigned la_version(unsigned version) {  // NOLINT(readability-identifier-naming)
  Yield();
  return version;
}

static void Nothing(void) {}

__attribute__((used)) static void (*Resolve(void))(void) {
  Yield();
  return Nothing;
}

__attribute__((ifunc("Resolve"))) static void Resolved(void);
void UseLibrary(void) { Resolved(); }
