#include "vclock/page/syscalls.h"
