#include "kernels/backend.hpp"

#include <array>

namespace gabp::kernels {

std::unique_ptr<const Schedule> schedule_for_lists(const Backend& backend, std::span<const Index> start) {
  const Run run{0, 0, static_cast<Index>(start.size() - 1), UnitKind::row};
  const std::array<Index, 2> task_start{0, 1};
  return backend.schedule(
      {.size = run.units, .lower = {start.data()}, .runs = {&run, 1}, .task_start = task_start});
}

const Backend& backend_for(Device device) { return device == Device::cpu ? cpu_backend() : cuda_backend(); }

}  // namespace gabp::kernels
