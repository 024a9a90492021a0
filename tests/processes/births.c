// Every way to start a thread, a process or a program keeps it on the clock.
#include <sched.h>
#include <spawn.h>
#include <sys/stat.h>

#include "tests/support/cases.h"

// Started at 1 by a parent that then expects it to end at 2.
CASE(CarryOn, .by_name_only = true) {
  AT(1);
  Sleep(1);
  AT(2);
}

static void ExpectCarriedOn(pid_t child) {
  CHECK_EQ(Reap(child), 0);
  AT(2);
}

static void CheckExec(void (*exec)(char** command)) {
  Sleep(1);
  CHILD {
    exec(CommandFor("CarryOn"));
    CHECK(!"exec returned");
  }
  ExpectCarriedOn(last_child);
}

static void Plainly(char** command) { execv(command[0], command); }
static void WithNoEnvironment(char** command) { execve(command[0], command, (char*[]){NULL}); }
static void ByProcSelfExe(char** command) { execv("/proc/self/exe", command); }

static void Inlined(char** command) { Inline(SYS_execve, (long)command[0], (long)command, 0, 0); }

static void ByDescriptor(char** command) {
  fexecve(open(command[0], O_RDONLY | O_CLOEXEC), command, environ);
}

static void ThroughEnv(char** command) {
  execlp("env", "env", "-i", command[0], command[1], command[2], command[3], NULL);
}

static void WithItsOwnPreload(char** command) {
  execve(command[0], command, (char*[]){"LD_PRELOAD=libm.so.6", NULL});
}

static void ThroughAScript(char** command) {
  FILE* script = fopen("script", "w");
  fprintf(script, "#!/bin/sh\nexec '%s' \"$@\"\n", command[0]);
  fclose(script);
  OK(chmod("script", 0700));
  execv("./script", command);
}

static void AfterClosingEverything(char** command) {
  closefrom(3);
  Plainly(command);
}

static void AfterMarkingEverythingCloseOnExec(char** command) {
  for (int fd = 3; fd < 1100; ++fd) fcntl(fd, F_SETFD, FD_CLOEXEC);
  Plainly(command);
}

static void ExecCarryOn(void) { Exec("CarryOn"); }

static void FromASecondThread(char** command) {
  (void)command;
  Thread(ExecCarryOn);
  Sleep(kLong);
}

CASE(ExecPlainly) { CheckExec(Plainly); }
CASE(ExecWithNoEnvironment) { CheckExec(WithNoEnvironment); }
CASE(ExecByProcSelfExe) { CheckExec(ByProcSelfExe); }
CASE(ExecInlined) { CheckExec(Inlined); }
CASE(ExecByDescriptor) { CheckExec(ByDescriptor); }
CASE(ExecThroughEnv) { CheckExec(ThroughEnv); }
CASE(ExecWithItsOwnPreload) { CheckExec(WithItsOwnPreload); }
CASE(ExecThroughAScript) { CheckExec(ThroughAScript); }
CASE(ExecAfterClosingEverything) { CheckExec(AfterClosingEverything); }
CASE(ExecAfterMarkingEverythingCloseOnExec) { CheckExec(AfterMarkingEverythingCloseOnExec); }
CASE(ExecFromASecondThread) { CheckExec(FromASecondThread); }

CASE(ExecFailures) {
  close(OK(creat("unrunnable", 0600)));
  close(OK(creat("empty", 0700)));
  CHECK_FAILS(execv("missing", CommandFor("")), ENOENT);
  CHECK_FAILS(execv("unrunnable", CommandFor("")), EACCES);
  CHECK_FAILS(execv("empty", CommandFor("")), ENOEXEC);
  CHECK_EQ(Inline(SYS_execve, 8, (long)CommandFor(""), 0, 0), -EFAULT);
  CHECK_EQ(Inline(SYS_execve, (long)CommandFor("")[0], (long)CommandFor(""), 8, 0), -EFAULT);
  Sleep(1);
  AT(1);
}

CASE(ExpectOneVariable, .by_name_only = true) {
  CHECK(environ[0] && strcmp(environ[0], "ONLY=this") == 0);
  CHECK(!environ[1]);
}

CASE(ExecPassesExactlyItsEnvironment) {
  char** command = CommandFor("ExpectOneVariable");
  CHILD { OK(execve(command[0], command, (char*[]){"ONLY=this", NULL})); }
}

CASE(ExecWithAHugeEnvironment) {
  static char* variables[20000];
  for (int i = 0; i < 19999; ++i) variables[i] = "NAME=value";
  char** command = CommandFor("CarryOn");
  Sleep(1);
  CHILD { OK(execve(command[0], command, variables)); }
  ExpectCarriedOn(last_child);
}

CASE(ProgramKnowsItsOwnFileAndName) {
  char path[4096] = "";
  char name[16] = "";
  OK(readlink("/proc/self/exe", path, sizeof path - 1));
  CHECK(strstr(path, "processes_cases"));
  CHECK_EQ(pthread_getname_np(pthread_self(), name, sizeof name), 0);
  CHECK_EQ(strcmp(name, "processes_cases"), 0);
}

CASE(ForkKeepsTheClock) {
  Sleep(1);
  CHILD { CarryOn(); }
  ExpectCarriedOn(last_child);
}

CASE(InlineFork) {
  Sleep(1);
  const pid_t child = OK(Inline(SYS_fork, 0, 0, 0, 0));
  if (child == 0) {
    CarryOn();
    _exit(0);
  }
  ExpectCarriedOn(child);
}

CASE(VforkAndExec) {
  char** command = CommandFor("CarryOn");
  Sleep(1);
  const pid_t child = vfork();
  if (child == 0) _exit(execv(command[0], command));
  ExpectCarriedOn(child);
}

// Meanwhile the parent shows as busy in the kernel.
CASE(VforkChildSleeps) {
  const pid_t child = vfork();
  if (child == 0) _exit(nanosleep(SPAN(1), NULL));
  AT(1);
  Sleep(1);
  ExpectCarriedOn(child);
}

CASE(PosixSpawn) {
  char** command = CommandFor("CarryOn");
  pid_t child;
  CHECK_EQ(posix_spawn(&child, "missing", NULL, NULL, command, environ), ENOENT);
  Sleep(1);
  CHECK_EQ(posix_spawn(&child, command[0], NULL, NULL, command, environ), 0);
  ExpectCarriedOn(child);
}

CASE(System) {
  char** command = CommandFor("CarryOn");
  char line[4200];
  snprintf(line, sizeof line, "'%s' %s %s %s", command[0], command[1], command[2], command[3]);
  Sleep(1);
  CHECK_EQ(system(line), 0);
  AT(2);
}

static int SleepInClone(void* unused) {
  (void)unused;
  return (int)Inline(SYS_nanosleep, (long)SPAN(1), 0, 0, 0);
}

CASE(CloneThatSharesMemoryAndThreadStorage) {
  static _Alignas(16) char stack[65536];
  const pid_t child = OK(clone(SleepInClone, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL));
  Sleep(2);
  ExpectCarriedOn(child);
}

static void ForkFromThread(void) {
  CHILD { CarryOn(); }
  ExpectCarriedOn(last_child);
}

CASE(ForkFromASecondThread) { Join(ThreadAt(1, ForkFromThread)); }

CASE(NewbornHoldsTheClock, .world_only = true) {
  const Pair pipe = Pipe();
  for (int i = 0; i < 50; ++i) {
    CHILD { Put(pipe.out); }
    CHECK_EQ(ppoll(READABLE(pipe.in), 1, NANOSECONDS(1), NULL), 1);
    Take(pipe.in);
  }
  AT(0);
}

CASE(NewPidNamespaceIsRefusedAloud, .world_only = true, .notice = "namespace") {
  CHECK_FAILS(unshare(CLONE_NEWPID), EPERM);
}
