#include "methods/least_squares/rows_cg.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "methods/least_squares/objective.hpp"
#include "sparse/parallel.hpp"
#include "sparse/stopwatch.hpp"

namespace gabp {
namespace {

/// The recurrences. Each lane's g is divided by its norm, so that no square leaves the range of double.
template <class V>
class Cg final : public Progress {
 public:
  Cg(const WeightedRows& rows, std::span<const Correction> corrections, int threads)
      : rows_(&rows),
        corrections_(corrections),
        energies_(threads_for_product(rows.h(), threads)),
        space_((4 + energies_.size()) * rows.unknowns(), V{}),
        e_(vector(0)),
        r_(vector(1)),
        p_(vector(2)),
        v_(vector(3)),
        ap_(vector(4)) {
    for (std::size_t k = 0; k < corrections.size(); ++k) {
      const double size = safe_norm(corrections[k].g);
      set_lane(sizes_, k, size);
      if (size == 0) continue;
      set_lane(squares_, k, 1);
      for (std::size_t j = 0; j < r_.size(); ++j) set_lane(r_[j], k, corrections[k].g[j] / size);
    }
    residual = worst_residual();
  }

  /// Returns false if A has no curvature along some direction.
  bool step(const Preconditioner<V>& precondition) {
    precondition(r_, v_);
    V slope{};
    with_wide_instructions([&] { slope = turn(); });
    for_each_range(rows_->h().height(), threads(), [this](int part, Index begin, Index end) {
      energies_[part] = rows_->add_product<V>(begin, end, p_, vector(4 + part));
    });
    with_wide_instructions([&] { sum_parts(); });
    for (std::size_t k = 0; k < corrections_.size(); ++k) {
      const double energy = lane(energies_[0], k);
      if (!std::isfinite(energy) || (energy == 0 && !has_reached_aim(k))) return false;
    }
    const V alpha = over_energy(slope);
    with_wide_instructions([&] { advance(alpha); });
    ++iteration;
    residual = worst_residual();
    return true;
  }

  [[nodiscard]] bool has_reached_aims() const {
    for (std::size_t k = 0; k < corrections_.size(); ++k) {
      if (!has_reached_aim(k)) return false;
    }
    return true;
  }

  void write_corrections() const {
    for (std::size_t k = 0; k < corrections_.size(); ++k) {
      for (std::size_t j = 0; j < e_.size(); ++j) corrections_[k].e[j] = lane(sizes_, k) * lane(e_[j], k);
    }
  }

  [[nodiscard]] std::span<const double> x() const override {
    write_corrections();
    return corrections_.back().e;
  }
  [[nodiscard]] int threads() const { return static_cast<int>(energies_.size()); }

 private:
  /// Each thread sums into a vector of its own, which several entries for each unknown must repay.
  static int threads_for_product(const SparseRows& h, int threads) {
    return std::clamp(h.entries() / (h.width + 1) / 3, 1, threads_for(h.entries() / 8, threads));
  }

  std::span<V> vector(std::size_t number) {
    return std::span(space_).subspan(number * rows_->unknowns(), rows_->unknowns());
  }

  [[nodiscard]] bool has_reached_aim(std::size_t k) const {
    return lane(squares_, k) <= corrections_[k].aim * corrections_[k].aim;
  }

  [[nodiscard]] double worst_residual() const {
    double worst = 0;
    for (std::size_t k = 0; k < corrections_.size(); ++k) worst = std::max(lane(squares_, k), worst);
    return std::sqrt(worst);
  }

  [[nodiscard]] V over_energy(V values) const {
    for (std::size_t k = 0; k < corrections_.size(); ++k) {
      const double energy = lane(energies_[0], k);
      set_lane(values, k, energy > 0 ? lane(values, k) / energy : 0);
    }
    return values;
  }

  /// p = v + βp in the flexible form, since M may work in float. Clears Ap, and returns pᵀr.
  V turn() {
    V overlap{};
    for (std::size_t j = 0; j < p_.size(); ++j) overlap -= v_[j] * ap_[j];
    const V beta = over_energy(overlap);
    V slope{};
    for (std::size_t j = 0; j < p_.size(); ++j) {
      p_[j] = v_[j] + beta * p_[j];
      slope += p_[j] * r_[j];
      ap_[j] = V{};
    }
    return slope;
  }

  void sum_parts() {
    for (int part = 1; part < threads(); ++part) {
      energies_[0] += energies_[part];
      const std::span<V> product = vector(4 + part);
      for (std::size_t j = 0; j < ap_.size(); ++j) {
        ap_[j] += product[j];
        product[j] = V{};
      }
    }
  }

  void advance(const V alpha) {
    V squares{};
    for (std::size_t j = 0; j < p_.size(); ++j) {
      e_[j] += alpha * p_[j];
      r_[j] -= alpha * ap_[j];
      squares += r_[j] * r_[j];
    }
    squares_ = squares;
  }

  const WeightedRows* rows_;
  std::span<const Correction> corrections_;
  std::vector<V> energies_;  ///< Each thread's part of pᵀAp, and in the first their sum.
  Vector<V> space_;
  std::span<V> e_;
  std::span<V> r_;
  std::span<V> p_;
  std::span<V> v_;
  std::span<V> ap_;  ///< The parts of further threads follow it.
  V sizes_{};        ///< ‖g‖.
  V squares_{};      ///< ‖r‖².
};

/// Decides after each iteration whether the run may go on.
class Watch {
 public:
  Watch(const Options& options, double pace) : options_(&options), pace_(pace) {}

  std::optional<Status> verdict(Progress& now) {
    now.seconds = options_->time_limit || options_->callback ? clock_.seconds() : 0;
    if (options_->max_iterations && now.iteration >= *options_->max_iterations)
      return Status::iteration_limit;
    if (options_->time_limit && now.seconds >= *options_->time_limit) return Status::time_limit;
    if (now.iteration == 0) return std::nullopt;
    if (options_->callback && !options_->callback(now)) return Status::stopped;
    if (now.residual < 0.9 * best_) {
      best_ = now.residual;
      best_at_ = now.iteration;
    }
    due_ *= pace_;
    const bool lags = now.iteration > 2 && best_ > due_;
    if (lags || !(now.residual < 1e8 * best_) || now.iteration > 500 + 4 * best_at_) return Status::stalled;
    return std::nullopt;
  }

 private:
  const Options* options_;
  double pace_;
  Stopwatch clock_;
  double due_ = 1;
  double best_ = 1;
  std::int64_t best_at_ = 0;
};

}  // namespace

template <class V>
Result cg_on_rows(const WeightedRows& rows, const Preconditioner<V>& precondition,
                  std::span<const Correction> corrections, const Options& options, double pace) {
  Cg<V> cg(rows, corrections, options.threads);
  Watch watch(options, pace);
  std::optional<Status> end = watch.verdict(cg);
  while (!end && !cg.has_reached_aims())
    end = cg.step(precondition) ? watch.verdict(cg) : Status::not_definite;
  cg.write_corrections();
  return {.status = cg.has_reached_aims() ? Status::converged : *end,
          .iterations = cg.iteration,
          .threads = cg.threads()};
}
template Result cg_on_rows(const WeightedRows&, const Preconditioner<double>&, std::span<const Correction>,
                           const Options&, double);
template Result cg_on_rows(const WeightedRows&, const Preconditioner<Lanes>&, std::span<const Correction>,
                           const Options&, double);

}  // namespace gabp
