// libFuzzer's entry for the readers. Any bytes are either refused with an InputError that names the file, or
// give finite values and, for a matrix, sorted symmetric rows.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

#include "gabp/io.hpp"

namespace {

using gabp::Index;

void require(bool condition) {
  if (!condition) std::abort();
}

void check_finite(std::span<const double> values) {
  require(std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); }));
}

void check(const gabp::Matrix& a) {
  check_finite(a.diagonal());
  check_finite(a.values());
  const Index* const column = a.columns().data();
  for (Index i = 0; i < a.size(); ++i) {
    for (Index k = a.row_start()[i]; k < a.row_start()[i + 1]; ++k) {
      const Index j = column[k];
      require(j >= 0 && j < a.size() && j != i && (k == a.row_start()[i] || column[k - 1] < j));
      const Index* const end = column + a.row_start()[j + 1];
      const Index* const mirror = std::lower_bound(column + a.row_start()[j], end, i);
      require(mirror != end && *mirror == i && a.values()[mirror - column] == a.values()[k]);
    }
  }
}

void check(const gabp::Columns& b, Index rows) {
  require(b.rows == (b.is_complex ? 2 : 1) * rows && b.count > 0);
  require(std::ssize(b.values) == std::int64_t{b.rows} * b.count);
  check_finite(b.values);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const int file = memfd_create("input", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  require(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == static_cast<ssize_t>(size));

  const auto attempt = [](const auto& read) {
    try {
      read();
    } catch (const gabp::InputError& error) {
      require(std::string_view(error.what()).starts_with(path));
    }
  };
  gabp::ReadOptions options{.threads = 1, .memory_limit = 1 << 21, .allow_complex = true};
  if (size % 2 == 1) options.laplacian = 0.5;
  attempt([&] {
    const gabp::System system = gabp::read_system(path, options);
    check(system.matrix);
    if (system.rhs) check(*system.rhs, system.matrix.size() / (system.matrix.is_complex() ? 2 : 1));
  });
  attempt([&] { check(gabp::read_columns(path, 3, options), 3); });
  return 0;
}
