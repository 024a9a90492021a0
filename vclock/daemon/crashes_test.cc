#include "vclock/daemon/crashes.h"

#include <csignal>

#include "gtest/gtest.h"
#include "vclock/daemon/shared_memory.h"

namespace lockstep::vclock {
namespace {

// A child can live, die and be buried before its parent learns how it died.
TEST(Crashes, NameAChildWhoseSlotIsGone) {
  constexpr int kChild = kMaxTid - 1;
  const absl::StatusOr<SharedMemory> memory = SharedMemory::Create();
  ASSERT_TRUE(memory.ok());
  Page& page = memory->page();
  Crashes crashes(page, 0);
  Slot& slot = page.TakeSlot(0);
  page.Bind(slot, slot.unborn(), kChild);
  slot.parent_pid = kChild - 1;
  slot.program = {"worker"};
  crashes.NoteEnd(kChild);
  slot.pid = 0;
  slot.program = {};

  crashes.NoteDeath(kChild, SIGSEGV);
  EXPECT_EQ(crashes.Take().value_or(Crash()).program, "worker");
  EXPECT_FALSE(crashes.Take());
}

}  // namespace
}  // namespace lockstep::vclock
