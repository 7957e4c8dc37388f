#include "analysis/marginals/samplers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "analysis/convergence/structure.hpp"
#include "analysis/marginals/conditioning.hpp"
#include "sparse/noise.hpp"
#include "sparse/parallel.hpp"
#include "sparse/vectors.hpp"

namespace gabp {
namespace {

/// The chance that all the probes have so small a part along a given vector is under 1e-15.
constexpr double residual_of_proof = 0.01;

bool is_definite_by_dominance(const Structure& structure) {
  return structure.dominance >= Dominance::irreducible;
}

/// Independent streams of one seed.
class Keys {
 public:
  explicit Keys(std::uint64_t seed) : root_(random_word(seed, 0)) {}
  std::uint64_t next() { return random_word(root_, used_++); }

 private:
  std::uint64_t root_;
  std::uint64_t used_ = 0;
};

/// A dominant matrix is a sum of squares, |A_ij| (x_i ± x_j)² for each edge and what is left on the diagonal.
/// A random sign for each gives a y with covariance A, and a solve gives x.
class SolvingSampler final : public Sampler {
 public:
  SolvingSampler(const GaussianModel& model, double least_margin, const SamplingSettings& settings,
                 Probes::Watcher watch)
      : model_(model),
        a_(model.given()),
        least_margin_(least_margin),
        settings_(settings),
        watch_(std::move(watch)),
        keys_(settings.seed),
        parts_(threads_for(a_.nonzeros() / 4, settings.threads)),
        root_(a_.nonzeros()),
        signs_(a_.nonzeros()) {}

  void draw(std::span<double> x, std::span<double> y) override {
    if (drawn_ % signs_per_term == 0) draw_signs();
    form_noise(drawn_ % signs_per_term, y);
    if (drawn_++ == 0) return choose_tolerance(y, x);
    work_ += (solve(y, x, tolerance_) - work_) / static_cast<double>(drawn_);
    watch_(work_);
  }

  [[nodiscard]] double square_error() const override { return square_error_ + rounding_ * rounding_; }

  LogTrace log_trace(double floor, double work) override {
    constexpr int most_probes = 8 * Probes::count;
    root_ = {};
    signs_ = {};
    Probes probes(model_.grounded(), settings_.threads);
    const SpectrumFacts spectrum{static_cast<double>(a_.size), probes.mean_square_eigenvalue(), floor};
    const auto advance = [&](int steps) {
      for (; probes.steps() < steps; probes.step()) settings_.announce(0);
    };
    probes.start(keys_.next());
    LogTrace found;
    do {
      advance(3 + probes.steps() * 9 / 8);
      found = gabp::log_trace(probes.tridiagonals(), spectrum);
    } while (found.truncation > found.noise / 3 && probes.work() < work);

    std::vector<Tridiagonal> all(probes.tridiagonals().begin(), probes.tridiagonals().end());
    const int steps = probes.steps();
    for (double spent = 2 * probes.work(); spent < work / 3 && all.size() < most_probes;
         spent += probes.work()) {
      probes.start(keys_.next());
      advance(steps);
      all.insert(all.end(), probes.tridiagonals().begin(), probes.tridiagonals().end());
    }
    return gabp::log_trace(all, spectrum);
  }

 private:
  static constexpr int signs_per_term = 16;

  /// The terms are the entries, and then the rows. An attractive edge gives its two ends opposite signs.
  void draw_signs() {
    const std::uint64_t key = keys_.next();
    const auto signs_of = [key](std::uint64_t i, std::uint64_t j) {
      return static_cast<std::uint16_t>(random_word(key, std::min(i, j) << 32 | std::max(i, j)));
    };
    for_each_range(a_.size, parts_, [&](int /*part*/, Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        double left = model_.shared_weight(i, i) > 0 ? 0 : a_.diagonal[i];
        for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) {
          const double root = std::sqrt(std::abs(a_.value[k]));
          root_[k] = a_.column[k] < i ? std::copysign(root, a_.value[k]) : root;
          signs_[k] = signs_of(i, a_.column[k]);
          left -= std::abs(a_.value[k]);
        }
        root_[a_.entries() + i] = std::sqrt(std::max(left, 0.0));
        signs_[a_.entries() + i] = signs_of(i, i);
      }
    });
  }

  void form_noise(std::int64_t bit, std::span<double> y) const {
    const auto term = [root = root_.data(), signs = signs_.data(), bit](Index k) {
      return std::bit_cast<double>(std::bit_cast<std::uint64_t>(root[k]) ^
                                   std::uint64_t{signs[k]} >> bit << 63);
    };
    for_each_range(a_.size, parts_, [&](int /*part*/, Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        double sum = term(a_.entries() + i);
        for (Index k = a_.start[i]; k < a_.start[i + 1]; ++k) sum += term(k);
        y[i] = sum;
      }
    });
  }

  double solve(std::span<const double> y, std::span<double> x, double tolerance) const {
    const double work = settings_.solve(y, x, tolerance);
    model_.centre(x);
    return work;
  }

  /// A bound by Gershgorin's circles if that is of use, and otherwise an estimate.
  [[nodiscard]] double inverse_norm() const {
    if (least_margin_ > 1e-8) return 1 / least_margin_;
    return estimate_inverse_norm(model_, settings_);
  }

  /// A residual r changes any x_i by at most ‖r‖·‖Â⁻¹‖^(1/2) standard deviations, and mostly by far less. So
  /// the first sample is solved to that bound, and shows how loosely the others may be.
  void choose_tolerance(std::span<const double> y, std::span<double> x) {
    const double allowed = settings_.accuracy / 10;
    const double norm = inverse_norm();
    const double closest = allowed / std::sqrt(norm * a_.size);
    rounding_ = entry_rounding * norm;
    work_ = solve(y, x, closest);
    watch_(work_ / 2);
    Vector<double> loose(a_.size);
    for (tolerance_ = allowed / 2; tolerance_ > closest;) {
      const double work = solve(y, loose, tolerance_);
      square_error_ = 0;
      for (Index i = 0; i < a_.size; ++i)
        square_error_ += (loose[i] - x[i]) * a_.diagonal[i] * (loose[i] - x[i]);
      square_error_ /= a_.size;
      if (square_error_ <= allowed * allowed) return watch_(work_ = work);
      tolerance_ *= std::max(0.01, allowed / std::sqrt(square_error_) / 3);
    }
    tolerance_ = closest;
    square_error_ = 0;
  }

  const GaussianModel& model_;
  Csr a_;
  double least_margin_;  ///< By which a diagonal entry of Â exceeds the rest of its row.
  const SamplingSettings& settings_;
  Probes::Watcher watch_;
  Keys keys_;
  int parts_;
  Vector<double> root_;
  Vector<std::uint16_t> signs_;
  std::int64_t drawn_ = 0;
  double tolerance_ = 0;
  double square_error_ = 0;
  double rounding_ = 0;
  double work_ = 0;
};

/// For any other matrix, x = D^(−1/2) Â^(−1/2) z. The same steps test it and give its log-determinant.
class LanczosSampler final : public Sampler {
 public:
  LanczosSampler(const GaussianModel& model, const SamplingSettings& settings, Probes::Watcher watch)
      : model_(model),
        watch_(std::move(watch)),
        keys_(settings.seed),
        probes_(model.grounded(), settings.threads),
        residual_(std::min(residual_of_proof, settings.accuracy)) {}

  void draw(std::span<double> x, std::span<double> y) override {
    const int lane = drawn_++ % Probes::count;
    if (lane == 0) run();
    const Csr a = model_.given();
    for (Index i = 0; i < a.size; ++i) x[i] = x_[i][lane] / std::sqrt(model_.grounded().diagonal[i]);
    model_.centre(x);
    multiply(a, x, y);
  }

  /// The residual is spread over the modes, whose amplitudes are each about 1.
  [[nodiscard]] double square_error() const override { return residual_ * residual_ / model_.given().size; }

  LogTrace log_trace(double floor, double /*work*/) override {
    return gabp::log_trace(
        all_, {static_cast<double>(model_.given().size), probes_.mean_square_eigenvalue(), floor});
  }

 private:
  void run() {
    constexpr std::size_t most_kept = 256;
    probes_.start(keys_.next());
    probes_.converge(residual_, [&](double work) {
      work_ = std::max(work_, 2.3 * work / Probes::count);
      watch_(work_);
    });
    if (all_.size() < most_kept)
      all_.insert(all_.end(), probes_.tridiagonals().begin(), probes_.tridiagonals().end());
    x_ = probes_.inverse_root();
  }

  const GaussianModel& model_;
  Probes::Watcher watch_;
  Keys keys_;
  Probes probes_;
  double residual_;
  Vector<Probes::Lanes> x_;
  std::vector<Tridiagonal> all_;
  int drawn_ = 0;
  double work_ = 0;
};

}  // namespace

double estimate_inverse_norm(const GaussianModel& model, const SamplingSettings& settings) {
  const Csr a = model.grounded();
  return estimate_inverse_norm(a, [&](auto b, auto x) { settings.solve(b, x, 0.01 / std::sqrt(a.size)); });
}

std::unique_ptr<Sampler> make_sampler(const GaussianModel& model, const SamplingSettings& settings,
                                      Probes::Watcher watch) {
  const Structure structure = structure_of(model.grounded());
  if (is_definite_by_dominance(structure))
    return std::make_unique<SolvingSampler>(model, structure.worst_margin, settings, std::move(watch));
  return std::make_unique<LanczosSampler>(model, settings, std::move(watch));
}

void require_definite(const Csr& a, const SamplingSettings& settings) {
  if (is_definite_by_dominance(structure_of(a))) return;
  Probes probes(a, settings.threads);
  probes.start(Keys(settings.seed).next());
  probes.converge(residual_of_proof, settings.announce);
}

}  // namespace gabp
