// File times, which are real unless --file-times covers the file.
#include <sys/stat.h>

#include "tests/support/cases.h"

#define STAMPED .flags = "--file-times ."

static void Write(const char* path) {
  const int fd = OK(open(path, O_CREAT | O_WRONLY | O_APPEND, 0600));
  Put(fd);
  close(fd);
}

static long Modified(const char* path) {
  struct stat status;
  OK(stat(path, &status));
  return FromTimespec(status.st_mtim);
}

// Natively, files are stamped from a clock that may lag.
static void CheckAge(long time, double units) {
  const long age = Read(CLOCK_REALTIME) - time;
  CHECK_RANGE(age, Units(units), in_world ? Units(units) : Units(kLong));
}

CASE(RealByDefault, .world_only = true) {
  Sleep(2);
  Write("file");
  Sleep(1);
  CHECK(Read(CLOCK_REALTIME) - Modified("file") > Units(2));
}

CASE(WrittenFileBearsTheClocksTime, STAMPED) {
  Sleep(1);
  Write("file");
  Sleep(1);
  CheckAge(Modified("file"), 1);
}

CASE(AtTheSameInstant, STAMPED, .dynamic_only = true) {
  Sleep(1);
  Write("file");
  CheckAge(Modified("file"), 0);
}

CASE(ThroughAnOpenDescriptor, STAMPED, .dynamic_only = true) {
  const int fd = OK(creat("file", 0600));
  Sleep(1);
  Put(fd);
  struct stat status;
  OK(fstat(fd, &status));
  CheckAge(FromTimespec(status.st_mtim), 0);
#ifdef __GLIBC__
  struct statx extended;
  OK(statx(AT_FDCWD, "file", 0, STATX_MTIME, &extended));
  CheckAge(extended.stx_mtime.tv_sec * kSecond + extended.stx_mtime.tv_nsec, 0);
#endif
}

CASE(OlderFileKeepsItsTime, STAMPED) {
  Sleep(1);
  Write("old");
  Write("new");
  Sleep(1);
  Write("new");
  Take(OK(open("old", O_RDONLY)));
  Sleep(1);
  CheckAge(Modified("old"), 2);
  CheckAge(Modified("new"), 1);
}

CASE(InANewFolder, STAMPED) {
  Sleep(1);
  OK(mkdir("a", 0700));
  OK(mkdir("a/b", 0700));
  Write("a/b/file");
  Sleep(1);
  CheckAge(Modified("a/b/file"), 1);
}

CASE(WrittenThenRenamed, STAMPED) {
  Sleep(1);
  Write("draft");
  OK(rename("draft", "file"));
  Sleep(1);
  CheckAge(Modified("file"), 1);
}

CASE(Touched, STAMPED) {
  Write("file");
  Sleep(1);
  OK(utimensat(AT_FDCWD, "file", NULL, 0));
  Sleep(1);
  CheckAge(Modified("file"), 1);
}

// As `cp -p` and `tar` do.
CASE(ExplicitTimeIsKept, STAMPED) {
  Sleep(1);
  Write("file");
  OK(utimensat(AT_FDCWD, "file", (struct timespec[]){{1000, 0}, {1000, 0}}, 0));
  Sleep(1);
  CHECK_EQ(Modified("file"), 1000L * kSecond);
}
