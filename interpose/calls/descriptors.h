// Keeps the world's inherited descriptors open under a program that closes or overwrites all it
// has.
#ifndef INTERPOSE_CALLS_DESCRIPTORS_H_
#define INTERPOSE_CALLS_DESCRIPTORS_H_

namespace lockstep::shim {

// Whether the program may have one of its own with that number or a higher.
bool HasDescriptorFrom(int lowest);

}  // namespace lockstep::shim

#endif  // INTERPOSE_CALLS_DESCRIPTORS_H_
