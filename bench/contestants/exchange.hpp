// What passes between gabp-bench and a contestant, as binary files in a scratch folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace gabp::bench {

inline constexpr double tolerance = 1e-8;

/// The exit status of a contestant whose clock passed its limit.
inline constexpr int out_of_time = 124;

/// Ax = b, with all of A in sorted compressed rows.
struct CsrSystem {
  std::vector<int> row_start;
  std::vector<int> column;
  std::vector<double> value;
  std::vector<double> b;

  [[nodiscard]] int size() const { return static_cast<int>(b.size()); }
};

struct Task {
  std::string variant;  ///< Which of the contestant's settings to use.
  int threads = 1;
  double seconds = 0;  ///< The limit on set-up and solve together.
  int restarts = 0;  ///< Further solves from x, for a peer whose own estimate of the residual is too hopeful.
};

struct Report {
  std::string method;
  std::int64_t iterations = 0;
  double setup_seconds = 0;
  double solve_seconds = 0;
  double peak_bytes = 0;  ///< Resident while the clock ran, with the matrix, b and x.

  [[nodiscard]] double seconds() const { return setup_seconds + solve_seconds; }
};

struct Answer {
  Report report;
  std::vector<double> x;
};

/// For each of CsrSystem, Task and Answer, the folder holds one. Both throw std::runtime_error on failure.
template <class Message>
void save(const std::filesystem::path& folder, const Message& message);
template <class Message>
Message load(const std::filesystem::path& folder);

}  // namespace gabp::bench
