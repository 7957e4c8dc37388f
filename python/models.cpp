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

/// Runs work(observer) without the GIL, and with Ctrl-C heeded.
template <class Work>
auto with_stopping(Options& options, double tolerance, bool strict,
                   std::optional<std::int64_t> max_iterations, std::optional<double> time_limit,
                   const Work& work) {
  Observer observer{nb::none()};
  set_stopping(options, tolerance, strict, max_iterations, time_limit, observer);
  auto found = [&] {
    const nb::gil_scoped_release released;
    return work(observer);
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
  const LeastSquaresResult result = with_stopping(
      problem.options(), tolerance, strict, max_iterations, time_limit, [&](Observer& /*observer*/) {
        return from_guess ? problem.solve_from(span_of(z), span_of(x))
                          : problem.solve(span_of(z), span_of(x));
      });
  nb::dict fields = gabp::fields_of(result);
  fields["error"] = result.error;
  fields["misfit"] = result.misfit;
  fields["undetermined"] = result.undetermined;
  return fields;
}

nb::dict fields_of(Beliefs beliefs) {
  nb::dict fields;
  if (!beliefs.success) {
    fields["cause"] = beliefs.cause;
    fields["status"] = name(beliefs.status);
    fields["undetermined"] = beliefs.undetermined;
    return fields;
  }
  fields["means"] = array_of(std::move(beliefs.means));
  fields["_mean_start"] = array_of(std::move(beliefs.mean_start));
  fields["residual"] = beliefs.residual;
  if (beliefs.covariance_start.empty()) return fields;
  fields["_covariances"] = array_of(std::move(beliefs.covariances));
  fields["_covariance_start"] = array_of(std::move(beliefs.covariance_start));
  fields["log_determinant"] = beliefs.log_determinant;
  fields["log_determinant_error"] = beliefs.log_determinant_error;
  fields["exact"] = beliefs.exact;
  fields["variance_error"] = beliefs.variance_error;
  return fields;
}

nb::dict means(Model& model, double tolerance, bool strict, std::optional<std::int64_t> max_iterations,
               std::optional<double> time_limit) {
  return fields_of(with_stopping(model.options(), tolerance, strict, max_iterations, time_limit,
                                 [&](Observer& /*observer*/) { return model.solve(); }));
}

nb::dict fit_marginals(LeastSquares& problem, const Numbers& z, std::string_view method, double accuracy,
                       const Array<const Index>& pairs, std::uint64_t seed, double tolerance, bool strict) {
  LeastSquaresMarginals found =
      with_stopping(problem.options(), tolerance, strict, {}, {}, [&](Observer& observer) {
        return problem.marginals(span_of(z),
                                 marginal_options(method, accuracy, span_of(pairs), seed, observer));
      });
  const std::optional<Index> undetermined = found.undetermined;
  nb::dict fields = gabp::fields_of(Marginals(std::move(found)));
  fields["undetermined"] = undetermined;
  return fields;
}

nb::dict model_marginals(Model& model, std::string_view method, double accuracy, std::uint64_t seed,
                         double tolerance, bool strict) {
  return fields_of(with_stopping(model.options(), tolerance, strict, {}, {}, [&](Observer& observer) {
    return model.marginals(marginal_options(method, accuracy, {}, seed, observer));
  }));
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
      .def("marginals", fit_marginals)
      .def("summary", &LeastSquares::summary);
  nb::class_<Model>(module, "Model")
      .def(nb::init<Options>())
      .def("add_variables", &Model::add_variables)
      .def("add", add, WithoutGil())
      .def("width", width)
      .def("set_values",
           [](Model& model, Index first, const Numbers& values) { model.set_values(first, span_of(values)); })
      .def("solve", means, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none())
      .def("marginals", model_marginals)
      .def("sizes", [](const Model& model) { return std::pair(model.variables(), model.measurements()); });
}

}  // namespace gabp
