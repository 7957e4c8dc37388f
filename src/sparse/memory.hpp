// Storage for large arrays, where first-touch page faults and zeroing are much of a set-up's time.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace gabp {

/// Aligned to a cache line unless small, and on huge pages when large.
void* allocate_bytes(std::size_t bytes);
void release_bytes(void* block, std::size_t bytes) noexcept;

/// The bytes that this process could still take, within its control group's and its own limits.
std::size_t available_memory();

template <class T>
struct UninitialisedAllocator {
  static_assert(alignof(T) <= alignof(std::max_align_t));
  using value_type = T;

  UninitialisedAllocator() = default;
  template <class U>
  explicit UninitialisedAllocator(const UninitialisedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_bytes(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { release_bytes(block, count * sizeof(T)); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  template <class U, class... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    ::new (static_cast<void*>(place)) U(std::forward<Arguments>(arguments)...);
  }
  bool operator==(const UninitialisedAllocator&) const = default;
};

/// A std::vector whose Vector(n) and resize(n) leave numbers uninitialised and their pages untouched.
template <class T>
using Vector = std::vector<T, UninitialisedAllocator<T>>;

}  // namespace gabp
