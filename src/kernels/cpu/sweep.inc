// Runs a kernel's equation over the rows, in its order, on OpenMP threads. Compiled once for each instruction
// set, after the equations. Sums are formed in a fixed order, in the kernel's precision only over short
// spans.

#include "kernels/cpu/chain.inc"

template <class Access, class K>
HWY_NOINLINE HWY_FLATTEN void sweep_run(const Rows& rows, const K& shared, const Run& run, double* sums) {
  constexpr Index unit_rows = Access::unit_rows;
  const K kernel = shared;  // A local copy's pointers stay in registers across stores.
  const Run local = run;
  Cursor<Access> cursor(rows);
  for (Index step = 0; step < local.units; ++step) {
    const Index unit = K::order == Order::backward ? local.units - 1 - step : step;
    for (Index lane = 0; lane < unit_rows; lane += Access::width) {
      cursor.move_to(local.first_row + unit * unit_rows + lane, local.first_unit + unit, lane);
      apply(kernel, cursor);
    }
  }
  cursor.template add_sums_to<K::sums>(sums);
}

template <class K>
void sweep_runs(const Rows& rows, const K& kernel, Index begin, Index end, double* sums) {
  using T = typename K::Scalar;
  constexpr int direction = K::order == Order::backward ? -1 : 1;
  for (Index step = begin; step < end; ++step) {
    const Run& run = rows.runs[K::order == Order::backward ? begin + end - 1 - step : step];
    if constexpr (K::awaited_store != not_chained) {
      if (run.kind == UnitKind::chained) {
        sweep_chained_run<ChainCursor<K, direction>>(rows, kernel, run, sums);
        continue;
      }
    } else if constexpr (requires { kernel.awaited(); }) {
      if (run.kind == UnitKind::chained) {
        sweep_chained_run<SettlingCursor<K>>(rows, kernel, run, sums);
        continue;
      }
    }
    if (run.sliced()) {
      sweep_run<VectorAccess<T, direction>>(rows, kernel, run, sums);
    } else {
      sweep_run<ScalarAccess<T>>(rows, kernel, run, sums);
    }
  }
}

/// Covers as much of [begin, end) as whole steps of the access do, and returns where it stopped.
template <class Access, class K>
HWY_NOINLINE HWY_FLATTEN Index sweep_range(const Rows& rows, const K& shared, Index begin, Index end,
                                           double* sums) {
  constexpr Index span = 2048;
  const K kernel = shared;
  end -= (end - begin) % Access::width;
  while (begin < end) {
    Cursor<Access> cursor(rows);
    for (const Index stop = begin + std::min(span, end - begin); begin < stop; begin += Access::width) {
      cursor.move_to(begin);
      apply(kernel, cursor);
    }
    cursor.template add_sums_to<K::sums>(sums);
  }
  return end;
}

template <class K>
void sweep_task(const Rows& rows, const K& kernel, int stage, int task, double* sums) {
  using T = typename K::Scalar;
  if constexpr (K::order == Order::elementwise || K::order == Order::scalar) {
    Index begin = part_begin(rows.size, task, rows.threads);
    const Index end = part_begin(rows.size, task + 1, rows.threads);
    if constexpr (K::order == Order::elementwise)
      begin = sweep_range<VectorAccess<T, 1>>(rows, kernel, begin, end, sums);
    sweep_range<ScalarAccess<T>>(rows, kernel, begin, end, sums);
  } else {
    const auto start = K::order == Order::any ? rows.share_start : rows.task_start;
    const int slot = stage * rows.threads + task;
    sweep_runs(rows, kernel, start[slot], start[slot + 1], sums);
  }
}

template <class K>
void sweep(const Rows& rows, const K& kernel) {
  constexpr bool ordered = K::order == Order::forward || K::order == Order::backward;
  const int stages = ordered ? static_cast<int>(rows.task_start.size() - 1) / rows.threads : 1;
  struct alignas(64) Partial {
    std::array<double, max_sums> sums;
  };
  std::array<Partial, max_threads> partial;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::fill_n(partial.begin(), rows.threads, Partial{});
  const auto work = [&](int thread, int team) {
    const FlushDenormals flush(std::is_same_v<typename K::Scalar, float>);
    for (int step = 0; step < stages; ++step) {
      if (step > 0 && team > 1) {
#pragma omp barrier
      }
      const int stage = K::order == Order::backward ? stages - 1 - step : step;
      for (int task = thread; task < rows.threads; task += team) {
        sweep_task(rows, kernel, stage, task, partial[task].sums.data());
      }
    }
  };
  if (rows.threads == 1) {
    work(0, 1);
  } else {
#pragma omp parallel num_threads(rows.threads)
    work(omp_get_thread_num(), omp_get_num_threads());
  }
  if constexpr (K::sums > 0) {
    for (int task = 1; task < rows.threads; ++task) {
      for (int k = 0; k < K::sums; ++k) partial[0].sums[k] += partial[task].sums[k];
    }
    kernel.finish(partial[0].sums.data());
  }
}

template <class Family>
void sweep_any(const Rows& rows, const Family& family) {
  std::visit([&](const auto& kernel) { sweep(rows, kernel); }, family);
}
