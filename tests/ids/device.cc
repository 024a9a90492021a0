// Prints two numbers of std::random_device.
#include <cstdio>
#include <random>

int main() {
  std::random_device device;
  for (int count = 0; count < 2; ++count) std::printf("%u\n", device());
}
