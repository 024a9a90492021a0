// A log is found open and then written, though its number may by then belong to another file.
#include <fcntl.h>

#include "tests/races/programs/race.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int log_file;
static int data_file;

static void Log(void) {
  pthread_mutex_lock(&mutex);
  const int file = log_file;
  if (!fixed) pthread_mutex_unlock(&mutex);
  if (file >= 0) Expect(dprintf(file, "%ld: started\n", Now()) > 0, "the log was closed");
  if (fixed) pthread_mutex_unlock(&mutex);
}

static void CloseLogAndOpenData(void) {
  pthread_mutex_lock(&mutex);
  close(log_file);
  log_file = -1;
  pthread_mutex_unlock(&mutex);
  data_file = (int)Must(open("data", O_WRONLY | O_CREAT, 0600));
}

int main(int count, char** words) {
  ReadKind(count, words);
  log_file = (int)Must(open("log", O_WRONLY | O_CREAT, 0600));
  InTwoThreads(Log, CloseLogAndOpenData);
  Expect(lseek(data_file, 0, SEEK_END) == 0, "the log went into the data");
  return 0;
}
