// time_io INPUT OUTPUT THREADS: one read and one write in a fresh process, for against_scipy.py.
// Prints their seconds, the read's peak memory over the matrix's, and the seconds of Matrix::from_csr.
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#include "gabp/io.hpp"

namespace {

using gabp::Index;

template <class Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Of the whole process. getrusage would count the parent's memory too.
double peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

/// Converts from sorted rows that hold the given part of `a`, as an adapter's caller would pass them.
double from_csr_seconds(const gabp::Matrix& a, gabp::Triangle triangle) {
  std::vector<Index> start{0};
  std::vector<Index> column;
  std::vector<double> value;
  const auto add = [&](Index j, double entry) {
    column.push_back(j);
    value.push_back(entry);
  };
  for (Index i = 0; i < a.size(); ++i) {
    Index k = a.row_start()[i];
    const Index end = a.row_start()[i + 1];
    for (; k < end && a.columns()[k] < i; ++k) add(a.columns()[k], a.values()[k]);
    add(i, a.diagonal()[i]);
    for (; k < end && triangle == gabp::Triangle::both; ++k) add(a.columns()[k], a.values()[k]);
    start.push_back(static_cast<Index>(column.size()));
  }
  gabp::Matrix copy;
  return seconds_of([&] {
    copy = gabp::Matrix::from_csr(gabp::CsrView<Index>{start, column, value, triangle});
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: time_io INPUT OUTPUT THREADS\n", stderr);
    return 2;
  }
  const int threads = std::stoi(argv[3]);
  gabp::Matrix a;
  const double read = seconds_of([&] { a = gabp::read_matrix(argv[1], {.threads = threads}); });
  const double memory = peak_bytes() / (static_cast<double>(a.nonzeros()) * (sizeof(Index) + sizeof(double)));
  const double write = seconds_of([&] { gabp::write_matrix(argv[2], a, {.threads = threads}); });
  std::printf("%g %g %g %g %g\n", read, write, memory, from_csr_seconds(a, gabp::Triangle::both),
              from_csr_seconds(a, gabp::Triangle::lower));
}
