// The hardware that this machine can test.
#pragma once

#include <cstdio>
#include <vector>

#include "gabp/error.hpp"
#include "kernels/backend.hpp"

namespace gabp::test {

inline const std::vector<Device>& devices() {
  static const std::vector<Device> present = [] {
    try {
      return std::vector{Device::cpu, kernels::backend_for(Device::cuda).device()};
    } catch (const InputError& error) {
      std::printf("Skipped on cuda: %s\n", error.what());
      return std::vector{Device::cpu};
    }
  }();
  return present;
}

inline std::vector<const kernels::Backend*> backends() {
  std::vector<const kernels::Backend*> all;
  for (const Device device : devices()) all.push_back(&kernels::backend_for(device));
  return all;
}

}  // namespace gabp::test
