#include "vclock/world/device_set.h"

#include <algorithm>
#include <utility>

namespace lockstep::vclock {

std::vector<int> DeviceSet::Add(Device& device) {
  devices_.push_back(&device);
  std::vector<int> descriptors = device.descriptors();
  for (size_t position = 0; const int descriptor : descriptors) {
    if (descriptor >= std::ssize(ports_)) ports_.resize(descriptor + 1);
    ports_[descriptor] = {&device, position++};
  }
  return descriptors;
}

void DeviceSet::NoteReadable(int descriptor) {
  if (!std::exchange(ports_[descriptor].noted, true)) readable_.push_back(descriptor);
}

Instant DeviceSet::next() const {
  Instant first = kNever;
  for (const Device* device : devices_) first = std::min(first, device->next());
  return first;
}

bool DeviceSet::Read(Instant now) {
  bool wakes = false;
  for (const int descriptor : readable_) {
    Port& port = ports_[descriptor];
    port.noted = false;
    wakes |= port.device->Read(port.position, now);
  }
  readable_.clear();
  return wakes;
}

bool DeviceSet::Step(Instant now) {
  for (Device* device : devices_) {
    if (device->next() <= now) return device->Step(now);
  }
  return false;
}

}  // namespace lockstep::vclock
