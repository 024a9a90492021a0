#include "vclock/world/world.h"
