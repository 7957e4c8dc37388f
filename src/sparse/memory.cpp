#include "sparse/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <limits>
#include <new>
#include <string>

namespace gabp {
namespace {

constexpr std::size_t cache_line = 64;
/// An aligned allocation costs several plain ones, which a small solve would feel.
constexpr std::size_t smallest_aligned_block = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t smallest_huge_block = huge_page;

/// The number after `key` in a text file (its first number if `key` is empty), or `otherwise`.
std::size_t number_in(const char* path, const std::string& key, std::size_t otherwise) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  std::size_t number = 0;
  return file >> number ? number : otherwise;
}

/// One call maps a block's pages in half the time that a fault on each takes.
void* populated(void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  constexpr std::size_t page = 4096;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(block) % page;
  if (bytes >= 8 * page)
    madvise(static_cast<char*>(block) + lead, (bytes - lead) / page * page, MADV_POPULATE_WRITE);
#endif
  return block;
}

/// A huge page usually costs a tenth of the small pages that it replaces. It costs several times more where
/// the kernel must compact memory for it, or a hypervisor has taken free memory back. So the first few are
/// timed, and after a slow one the next blocks get small pages.
void prefer_huge_pages([[maybe_unused]] char* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr auto slow = std::chrono::milliseconds(1);
  constexpr std::int64_t pause_bytes = std::int64_t{128} << 20;
  // A slow page costs as much as 10 MB of small ones, so a process first uses that many.
  static std::atomic<std::int64_t> paused{std::int64_t{10} << 20};
  if (paused.load(std::memory_order_relaxed) > 0) {
    paused.fetch_sub(static_cast<std::int64_t>(bytes), std::memory_order_relaxed);
    madvise(block, bytes, MADV_NOHUGEPAGE);
    return;
  }
  madvise(block, bytes, MADV_HUGEPAGE);
  for (std::size_t at = 0; at < std::min(bytes / 4, 8 * huge_page); at += huge_page) {
    const auto before = std::chrono::steady_clock::now();
    *static_cast<volatile char*>(block + at) = 0;
    if (std::chrono::steady_clock::now() - before > slow) {
      paused.store(pause_bytes, std::memory_order_relaxed);
      madvise(block + at + huge_page, bytes - at - huge_page, MADV_NOHUGEPAGE);
      return;
    }
  }
#endif
}

}  // namespace

void* allocate_bytes(std::size_t bytes) {
  if (bytes < smallest_aligned_block) return ::operator new(bytes);
  if (bytes < smallest_huge_block)
    return populated(::operator new (bytes, std::align_val_t{cache_line}), bytes);
  // Arrays that all began on a huge page would fight for the same cache sets, so each is shifted.
  static std::atomic<std::size_t> count{0};
  const std::size_t shift = count.fetch_add(1, std::memory_order_relaxed) % 32 * 67 * cache_line;
  const std::size_t whole = (bytes + shift + huge_page - 1) / huge_page * huge_page;
  auto* block = static_cast<char*>(::operator new (whole, std::align_val_t{huge_page}));
  prefer_huge_pages(block, whole);
  return block + shift;
}

void release_bytes(void* block, std::size_t bytes) noexcept {
  if (bytes < smallest_aligned_block) return ::operator delete(block);
  if (bytes < smallest_huge_block) return ::operator delete (block, std::align_val_t{cache_line});
  const std::size_t shift = reinterpret_cast<std::uintptr_t>(block) % huge_page;
  ::operator delete (static_cast<char*>(block) - shift, std::align_val_t{huge_page});
}

std::size_t available_memory() {
  constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page;
  const auto left = [](std::size_t limit, std::size_t used) { return limit - std::min(limit, used); };
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({number_in("/proc/meminfo", "MemAvailable:", installed / 1024) * 1024,
                   left(number_in("/sys/fs/cgroup/memory.max", "", unlimited),
                        number_in("/sys/fs/cgroup/memory.stat", "anon", 0)),
                   left(address_space.rlim_cur, number_in("/proc/self/statm", "", 0) * page)});
}

}  // namespace gabp
