// time_io INPUT OUTPUT THREADS [RUNS]: reads and writes, by default once each, for the Python scripts.
// Prints their median seconds, the read's peak memory over the matrix's, and the seconds of Matrix::from_csr.
#include <cstdio>
#include <string>
#include <vector>

#include "gabp/io.hpp"
#include "study/runner/worker.hpp"
#include "support/timing.hpp"

namespace {

using gabp::Index;
using gabp::bench::median_seconds;
using gabp::bench::seconds_of;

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
  if (argc != 4 && argc != 5) {
    std::fputs("usage: time_io INPUT OUTPUT THREADS [RUNS]\n", stderr);
    return 2;
  }
  const int threads = std::stoi(argv[3]);
  const int runs = argc == 5 ? std::stoi(argv[4]) : 1;
  gabp::Matrix a;
  const double read = median_seconds(runs, [&] { a = gabp::read_matrix(argv[1], {.threads = threads}); });
  const double memory =
      gabp::study::peak_memory() / (static_cast<double>(a.nonzeros()) * (sizeof(Index) + sizeof(double)));
  const double write = median_seconds(runs, [&] { gabp::write_matrix(argv[2], a, {.threads = threads}); });
  std::printf("%g %g %g %g %g\n", read, write, memory, from_csr_seconds(a, gabp::Triangle::both),
              from_csr_seconds(a, gabp::Triangle::lower));
}
