// Our own methods, with nothing set but what the task names.
#include <algorithm>
#include <cmath>

#include "gabp/solver.hpp"
#include "study/runner/judge.hpp"
#include "study/solvers/solvers.hpp"

namespace gabp::study {
namespace {

/// Judges the iterates at widening intervals, and whenever the residual enters a new decade.
class Historian {
 public:
  Historian(const Matrix& a, std::span<const double> b, const Task& task, const Meter& meter)
      : a_(a), b_(b), task_(task), meter_(meter) {}

  /// Returns whether time is left.
  bool observe(const Progress& progress) {
    if (progress.iteration >= next_iteration_ || progress.residual <= next_decade_) {
      next_iteration_ = progress.iteration + 1 + progress.iteration / 10;
      while (progress.residual <= next_decade_ && next_decade_ > 0) next_decade_ /= 10;
      const double now = meter_.elapsed();
      add(progress.iteration, progress.x());
      own_seconds_ += meter_.elapsed() - now;
    }
    return meter_.elapsed() - own_seconds_ < task_.seconds;
  }

  void add(std::int64_t iteration, std::span<const double> x) {
    Sample sample{iteration, meter_.elapsed() - own_seconds_, relative_residual(a_, b_, x)};
    if (!std::isfinite(sample.residual)) return;
    if (!task_.true_x.empty()) sample.error = relative_distance(x, task_.true_x);
    if (!samples.empty() && samples.back().iteration == iteration) samples.pop_back();
    samples.push_back(sample);
  }

  std::vector<Sample> samples;

 private:
  const Matrix& a_;
  std::span<const double> b_;
  const Task& task_;
  const Meter& meter_;
  std::int64_t next_iteration_ = 0;
  double next_decade_ = 0.1;
  double own_seconds_ = 0;
};

std::optional<double>& parameter_of(Options& options) {
  switch (options.method) {
    case Method::gabp_damped:
      return options.damping;
    case Method::sor:
      return options.relaxation;
    case Method::gabp_reweighted:
      return options.reweighting;
    case Method::gabp_loaded:
      return options.loading;
    default:
      throw InputError(std::string(name(options.method)) +
                       " takes no parameter; gabp-damped, sor, gabp-reweighted and gabp-loaded do");
  }
}

}  // namespace

Options options_for(const Task& task) {
  Options options{
      .method = method_named(task.variant), .threads = task.threads, .default_tolerance = task.tolerance};
  if (task.parameter) parameter_of(options) = task.parameter;
  validate(options);
  return options;
}

std::optional<Answer> solve_by_gabp(CsrSystem system, const Task& task) {
  const Matrix a = Matrix::from_csr(CsrView<Index>{system.row_start, system.column, system.value});
  const std::vector<double> b = std::move(system.b);
  system = {};
  return answer_of_gabp(a, b, task);
}

Answer answer_of_gabp(const Matrix& a, std::span<const double> b, const Task& task) {
  Answer answer;
  answer.x.resize(b.size());

  const Meter meter(task);
  Solver solver(a, options_for(task));
  Historian historian(a, b, task, meter);
  if (task.wants_history) {
    historian.add(0, answer.x);
    solver.options().callback = [&historian](const Progress& now) { return historian.observe(now); };
  } else if (task.grace_seconds > 0) {
    solver.options().time_limit = std::max(task.seconds - meter.elapsed(), 1e-9);
  }
  const Result result = solver.solve(b, answer.x);
  Report& report = answer.report;
  meter.stop(report);
  if (task.wants_history && result.success) historian.add(result.iterations, answer.x);
  answer.history = std::move(historian.samples);

  // A change of course sets up in the middle of a solve, so only the solver knows the split.
  report.setup_seconds = report.seconds() - result.solve_seconds;
  report.solve_seconds = result.solve_seconds;
  report.method = name(result.method);
  report.status = name(result.status);
  report.iterations = result.iterations;
  report.passes = static_cast<double>(result.iterations) * solver.passes_per_iteration();
  return answer;
}

}  // namespace gabp::study
