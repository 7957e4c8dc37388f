// gabp._core.marginals
#include "gabp/marginals.hpp"

#include <chrono>
#include <utility>

#include "bindings.hpp"

namespace gabp {
namespace {

/// Tells an Observer the time alone, so that it runs Python's signal handlers.
struct Elapsed final : Progress {
  [[nodiscard]] std::span<const double> x() const override { return {}; }
};

nb::dict find_marginals(const Matrix& a, const Array<const double>& b, std::string_view method,
                        double accuracy, bool sum_to_zero, const Array<const Index>& pairs,
                        std::optional<double> tolerance, std::uint64_t seed, int threads) {
  Observer observer{nb::none()};
  MarginalOptions options = marginal_options(method, accuracy, span_of(pairs), seed, observer);
  options.sum_to_zero = sum_to_zero;
  options.tolerance = tolerance;
  options.threads = threads;
  Marginals found = [&] {
    const nb::gil_scoped_release released;
    return marginals(a, span_of(b), options);
  }();
  observer.rethrow();
  return fields_of(std::move(found));
}

}  // namespace

nb::dict fields_of(Marginals found) {
  nb::dict fields;
  fields["success"] = found.success;
  fields["status"] = name(found.status);
  fields["cause"] = found.cause;
  fields["method"] = name(found.method);
  fields["exact"] = found.exact;
  fields["means"] = array_of(std::move(found.means));
  fields["variances"] = array_of(std::move(found.variances));
  fields["covariances"] = array_of(std::move(found.covariances));
  fields["log_determinant"] = found.log_determinant;
  fields["variance_error"] = found.variance_error;
  fields["log_determinant_error"] = found.log_determinant_error;
  fields["residual"] = found.residual;
  fields["constrained_components"] = found.constrained_components;
  fields["samples"] = found.samples;
  fields["setup_seconds"] = found.setup_seconds;
  fields["solve_seconds"] = found.solve_seconds;
  return fields;
}

MarginalOptions marginal_options(std::string_view method, double accuracy, std::span<const Index> pairs,
                                 std::uint64_t seed, Observer& observer) {
  MarginalOptions options{.method = marginal_method_named(method), .accuracy = accuracy, .seed = seed};
  for (std::size_t k = 0; k + 1 < pairs.size(); k += 2) options.pairs.push_back({pairs[k], pairs[k + 1]});
  options.cancelled = [&observer, start = std::chrono::steady_clock::now()] {
    Elapsed elapsed;
    elapsed.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return !observer(elapsed);
  };
  return options;
}

void define_marginals(nb::module_& module) {
  module.def("marginals", find_marginals, nb::arg("matrix"), nb::arg("b"), nb::arg("method"),
             nb::arg("accuracy"), nb::arg("sum_to_zero"), nb::arg("pairs"), nb::arg("tolerance").none(),
             nb::arg("seed"), nb::arg("threads"));
}

}  // namespace gabp
