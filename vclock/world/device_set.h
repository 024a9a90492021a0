// A world's devices, taken together. Both clocks use it.
#ifndef VCLOCK_WORLD_DEVICE_SET_H_
#define VCLOCK_WORLD_DEVICE_SET_H_

#include <vector>

#include "vclock/world/device.h"

namespace lockstep::vclock {

class DeviceSet {
 public:
  // Returns the descriptors to watch for it.
  std::vector<int> Add(Device& device);

  void NoteReadable(int descriptor);
  bool any_readable() const { return !readable_.empty(); }

  Instant next() const;

  // Each returns whether a device wants the participant to see what it has done. The first reads
  // from all that were noted, and the second steps only the first device that is due.
  bool Read(Instant now);
  bool Step(Instant now);

 private:
  struct Port {
    Device* device = nullptr;
    size_t position = 0;
    bool noted = false;
  };

  std::vector<Device*> devices_;
  std::vector<Port> ports_;  // By descriptor.
  std::vector<int> readable_;
};

}  // namespace lockstep::vclock

#endif  // VCLOCK_WORLD_DEVICE_SET_H_
