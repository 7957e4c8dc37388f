#include "analysis/convergence/trial.hpp"

#include "methods/refinement.hpp"

namespace gabp {
namespace {

class Budget final : public Supervisor {
 public:
  Budget(Trial& trial, double iterations) : trial_(trial), iterations_(iterations) {}

  bool gives_up(std::int64_t iterations, double residual, double /*tolerance*/) override {
    trial_.last_residual = residual;
    trial_.cut_short = static_cast<double>(iterations) >= iterations_;
    return trial_.cut_short;
  }

 private:
  Trial& trial_;
  double iterations_;
};

}  // namespace

Trial run_trial(const Matrix& a, const Route& route, std::span<const double> b, std::span<double> x,
                double tolerance, double work) {
  constexpr double work_per_step = 2000;  // However small the matrix.
  const Route::Traits traits = route.traits();
  const Facts facts(csr_of(a), traits.threads);
  const TrueSystem system(a, facts, {.threads = traits.threads});
  const Options options{.default_tolerance = tolerance};
  Task task{b, x, true, RightHandSideNorms(b, facts), options, {}, {}};
  Trial trial;
  Budget budget(trial, work / (traits.work + work_per_step));
  Refinement(system).attempt(task, traits, *route.iteration(), &budget);
  trial.result = task.result;
  return trial;
}

}  // namespace gabp
