#ifndef TESTER_ADAPTER_DESCRIPTOR_H_
#define TESTER_ADAPTER_DESCRIPTOR_H_

#include <unistd.h>

#include <utility>

namespace lockstep::adapter {

// Owns a file descriptor, or holds -1.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_ = -1;
};

}  // namespace lockstep::adapter

#endif  // TESTER_ADAPTER_DESCRIPTOR_H_
