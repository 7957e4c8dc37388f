// gabp._core.LeastSquares and gabp._core.Model
#include <nanobind/stl/pair.h>

#include <utility>
#include <vector>

#include "bindings.hpp"
#include "gabp/least_squares.hpp"
#include "gabp/model.hpp"

namespace gabp {
namespace {

using Numbers = Array<const double>;

template <class T>
std::vector<T> copy_of(const Array<const T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// Runs work() without the GIL, and with Ctrl-C heeded.
template <class Work>
auto with_stopping(Options& options, double tolerance, bool strict,
                   std::optional<std::int64_t> max_iterations, std::optional<double> time_limit,
                   const Work& work) {
  Observer observer{nb::none()};
  set_stopping(options, tolerance, strict, max_iterations, time_limit, observer);
  auto found = [&] {
    const nb::gil_scoped_release released;
    return work();
  }();
  observer.rethrow();
  return found;
}

template <class I>
RectangularMatrix rectangular(const Array<const I>& start, const Array<const I>& index, const Numbers& value,
                              bool by_columns, Index width) {
  return RectangularMatrix::from_csr(CsrView<I>{.row_start = span_of(start),
                                                .column = span_of(index),
                                                .value = span_of(value),
                                                .by_columns = by_columns},
                                     width);
}

nb::dict fit(LeastSquares& problem, const Numbers& z, const Array<double>& x, bool from_guess,
             double tolerance, bool strict, std::optional<std::int64_t> max_iterations,
             std::optional<double> time_limit) {
  const LeastSquaresResult result =
      with_stopping(problem.options(), tolerance, strict, max_iterations, time_limit, [&] {
        return from_guess ? problem.solve_from(span_of(z), span_of(x))
                          : problem.solve(span_of(z), span_of(x));
      });
  nb::dict fields = fields_of(result);
  fields["error"] = result.error;
  fields["misfit"] = result.misfit;
  fields["undetermined"] = result.undetermined;
  return fields;
}

template <class Found>
nb::dict failure_of(const Found& found) {
  nb::dict fields;
  fields["cause"] = found.cause;
  fields["status"] = name(found.status);
  fields["undetermined"] = found.undetermined;
  return fields;
}

template <class Found>
nb::dict uncertainty_of(const Found& found) {
  nb::dict fields;
  fields["log_determinant"] = found.log_determinant;
  fields["log_determinant_error"] = found.log_determinant_error;
  fields["exact"] = found.exact;
  fields["variance_error"] = found.variance_error;
  return fields;
}

nb::dict fields_of(Beliefs beliefs) {
  if (!beliefs.success) return failure_of(beliefs);
  nb::dict fields;
  if (!beliefs.covariance_start.empty()) {
    fields = uncertainty_of(beliefs);
    fields["_covariances"] = array_of(std::move(beliefs.covariances));
    fields["_covariance_start"] = array_of(std::move(beliefs.covariance_start));
  }
  fields["means"] = array_of(std::move(beliefs.means));
  fields["_mean_start"] = array_of(std::move(beliefs.mean_start));
  fields["residual"] = beliefs.residual;
  return fields;
}

nb::dict means(Model& model, double tolerance, bool strict, std::optional<std::int64_t> max_iterations,
               std::optional<double> time_limit) {
  return fields_of(with_stopping(model.options(), tolerance, strict, max_iterations, time_limit,
                                 [&] { return model.solve(); }));
}

/// Exact unless an accuracy is given.
template <class Find>
auto marginals_by(Options& options, std::optional<double> accuracy, std::uint64_t seed, const Find& find) {
  MarginalOptions wanted{.method = accuracy ? MarginalMethod::automatic : MarginalMethod::exact,
                         .seed = seed,
                         .threads = options.threads};
  wanted.accuracy = accuracy.value_or(wanted.accuracy);
  wanted.cancelled = [] {
    const nb::gil_scoped_acquire gil;
    return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
  };
  auto found =
      with_stopping(options, Options().default_tolerance, false, {}, {}, [&] { return find(wanted); });
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return found;
}

nb::dict fit_marginals(LeastSquares& problem, const Numbers& z, std::optional<double> accuracy,
                       std::uint64_t seed) {
  LeastSquaresMarginals found =
      marginals_by(problem.options(), accuracy, seed,
                   [&](const MarginalOptions& wanted) { return problem.marginals(span_of(z), wanted); });
  if (!found.success) return failure_of(found);
  nb::dict fields = uncertainty_of(found);
  fields["means"] = array_of(std::move(found.means));
  fields["variances"] = array_of(std::move(found.variances));
  fields["residual"] = found.residual;
  return fields;
}

nb::dict model_marginals(Model& model, std::optional<double> accuracy, std::uint64_t seed) {
  return fields_of(marginals_by(model.options(), accuracy, seed,
                                [&](const MarginalOptions& wanted) { return model.marginals(wanted); }));
}

Index add(Model& model, Index count, const Array<const Index>& variables, const Numbers& jacobian,
          const Numbers& value, const Numbers& variance, const Numbers& covariance) {
  return model.add(
      {count, copy_of(variables), copy_of(jacobian), copy_of(value), copy_of(variance), copy_of(covariance)});
}

std::int64_t width(const Model& model, const Array<const Index>& variables) {
  std::int64_t unknowns = 0;
  for (const Index variable : span_of(variables)) unknowns += model.dimension(variable);
  return unknowns;
}

}  // namespace

void define_models(nb::module_& module) {
  nb::class_<RectangularMatrix>(module, "RectangularMatrix");
  const auto define_rectangular = [&](auto function) {
    module.def("rectangular", function, nb::arg().noconvert(), nb::arg().noconvert(), nb::arg(), nb::arg(),
               nb::arg(), WithoutGil());
  };
  define_rectangular(rectangular<std::int32_t>);
  define_rectangular(rectangular<std::int64_t>);
  nb::class_<LeastSquares>(module, "LeastSquares")
      .def(
          "__init__",
          [](LeastSquares* place, const RectangularMatrix& h, const Numbers& weights, double ridge,
             const Options& options) {
            new (place) LeastSquares(h, {span_of(weights), ridge}, options);
          },
          WithoutGil())
      .def("solve", fit, nb::arg(), nb::arg().noconvert(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg().none())
      .def("marginals", fit_marginals, nb::arg(), nb::arg().none(), nb::arg())
      .def("summary", &LeastSquares::summary);
  nb::class_<Model>(module, "Model")
      .def(nb::init<Options>())
      .def("add_variables", &Model::add_variables)
      .def("add", add, WithoutGil())
      .def("width", width)
      .def("set_values",
           [](Model& model, Index first, const Numbers& values) { model.set_values(first, span_of(values)); })
      .def("solve", means, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none())
      .def("marginals", model_marginals, nb::arg().none(), nb::arg())
      .def("sizes", [](const Model& model) { return std::pair(model.variables(), model.measurements()); });
}

}  // namespace gabp
