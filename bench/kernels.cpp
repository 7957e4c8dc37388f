// The hot kernels on poisson3d with a million unknowns and one thread, as fractions of the bandwidth that a
// plain stream reaches in the same run. A kernel is credited only with the bytes that it must move: no
// padding, no offsets, and each gathered vector once.
#include <benchmark/benchmark.h>

#include <algorithm>

#include "gabp/generate.hpp"
#include "methods/stationary/sweeps.hpp"
#include "support/timing.hpp"

namespace gabp::bench {
namespace {

using kernels::Array;
using kernels::Ordering;

const Matrix& poisson() {
  static const Matrix a = generate("poisson3d");
  return a;
}

/// y += x∘z, on arrays far larger than the caches. It writes only what it has read, so it moves no hidden
/// bytes.
class Stream {
 public:
  double bytes_per_second() {
    const double seconds = seconds_of([this] {
      for (Index i = 0; i < size; ++i) y_[i] += x_[i] * z_[i];
      benchmark::ClobberMemory();
    });
    return 4.0 * sizeof(double) * size / seconds;
  }

 private:
  static constexpr Index size = 1 << 24;
  Vector<double> x_ = Vector<double>(size, 1.0);
  Vector<double> y_ = x_;
  Vector<double> z_ = x_;
};

/// Alternates the stream and the kernel, so that both meet the same neighbours on a shared machine. The
/// stream also leaves nothing of the kernel's in the caches.
template <class Kernel>
void measure(benchmark::State& state, double bytes, const Kernel& kernel) {
  static Stream stream;
  std::vector<double> stream_rates;
  std::vector<double> rates;
  for ([[maybe_unused]] auto iteration : state) {
    stream_rates.push_back(stream.bytes_per_second());
    const double seconds = seconds_of(kernel);
    state.SetIterationTime(seconds);
    rates.push_back(bytes / seconds);
  }
  state.counters["GB/s"] = median(rates) / 1e9;
  state.counters["stream GB/s"] = median(stream_rates) / 1e9;
  state.counters["fraction"] = median(rates) / median(stream_rates);
}

/// The layout stores one column for 16 consecutive ones, and what it leaves out need not move.
double column_bytes(const Csr& a, const kernels::Layout& layout) {
  double columns = 0;
  const kernels::Rows rows = layout.rows();
  for (const kernels::Run& run : rows.runs) {
    for (Index unit = run.first_unit; unit < run.first_unit + run.units; ++unit) {
      for (const kernels::Edges& edges : {rows.lower, rows.upper}) {
        const double slots = edges.slot[unit + 1] - edges.slot[unit];
        columns += edges.columns[unit] < 0 ? slots / kernels::slice_rows : slots;
      }
    }
  }
  return sizeof(Index) * std::min<double>(columns, a.entries());
}

/// An edge reads a column, A_ij and γ, and updates a message. A row reads b, A_ii, P_i, its weight and x, and
/// updates the next x.
void frozen_synchronous_sweep(benchmark::State& state) {
  const Csr a = csr_of(poisson());
  const SweptMatrix swept(a, Ordering::none, {});
  const auto iteration = synchronous_iteration(swept, 0, {.kept = true});
  if (!iteration->frozen()) return state.SkipWithError("the precisions did not settle");
  iteration->start(normal_vector(a.size).data(), 1, false);
  measure(state, column_bytes(a, *swept.matrix.layout) + 32.0 * a.entries() + 56.0 * a.size, [&] {
    iteration->step({0, 1});
  });
}

/// An edge reads a column and A_ij. In each direction a row reads 1 / P_i and one vector, and writes another.
/// Out of place, the processor also reads each line before it is overwritten, which is not credited.
template <class T>
void message_pass(benchmark::State& state) {
  const Csr a = csr_of(poisson());
  const kernels::SlicedMatrix<T> matrix(a, 1, Ordering::natural, {});
  const kernels::Layout& layout = *matrix.layout;
  Array<T> w = layout.vector<T>();
  Array<T> excess = layout.vector<T>();
  Array<T> r = layout.vector<T>();
  Array<T> y = layout.vector<T>();
  Array<T> x = layout.vector<T>();
  double replaced = 0;
  layout.run(kernels::Precisions<T>{
      {}, matrix.values.data(), matrix.diagonal.data(), 1, 0, w.data(), excess.data(), &replaced});
  matrix.import_vector(normal_vector(a.size).data(), 1, r.data());
  const kernels::PassMatrix<T> pass{matrix.values.data(), w.data(), excess.data()};
  const bool in_place = state.range(0) != 0;
  T* sent = (in_place ? r : y).data();
  T* solution = (in_place ? r : x).data();
  measure(state, column_bytes(a, layout) + sizeof(T) * (a.entries() + 6.0 * a.size), [&] {
    layout.run(kernels::SendForward<T>{{}, pass, r.data(), sent});
    layout.run(kernels::SubstituteBack<T>{{}, pass, sent, solution});
  });
}

void settings(benchmark::internal::Benchmark* run) {
  run->UseManualTime()->Iterations(41)->Unit(benchmark::kMillisecond);
}

BENCHMARK(frozen_synchronous_sweep)->Apply(settings);
BENCHMARK(message_pass<double>)->Apply(settings)->ArgName("in_place")->DenseRange(0, 1);
BENCHMARK(message_pass<float>)->Apply(settings)->ArgName("in_place")->DenseRange(0, 1);

}  // namespace
}  // namespace gabp::bench

BENCHMARK_MAIN();
