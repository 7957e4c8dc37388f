// gabp._core: the library as it is. The package around it converts arguments and keeps SciPy's conventions.
#include "bindings.hpp"
#include "gabp/adapter.hpp"
#include "gabp/check.hpp"

namespace gabp {
namespace {

template <class Scalar>
nb::dict solve(Solver<>& solver, const Array<const Scalar>& b, const Array<Scalar>& x, bool from_guess,
               double tolerance, bool strict, std::optional<std::int64_t> max_iterations,
               std::optional<double> time_limit, nb::handle callback) {
  Observer observer(callback);
  set_stopping(solver.options(), tolerance, strict, max_iterations, time_limit, observer);
  solver.options().floor_limit = adapter::floor_limit<Scalar>;
  const Result result = [&] {
    const nb::gil_scoped_release released;
    return adapter::solve(solver, span_of(b), span_of(x),
                          from_guess ? adapter::Start::guess : adapter::Start::zero);
  }();
  observer.rethrow();
  return fields_of(result);
}

template <class Scalar>
void precondition(Solver<>& solver, const Array<const Scalar>& r, const Array<Scalar>& z) {
  adapter::precondition(solver, span_of(r), span_of(z));
}

template <class I, class Scalar>
Matrix compressed(const Array<const I>& start, const Array<const I>& index, const Array<const Scalar>& value,
                  bool by_columns) {
  return Matrix::from_csr(CsrView<I, Scalar>{.row_start = span_of(start),
                                             .column = span_of(index),
                                             .value = span_of(value),
                                             .by_columns = by_columns});
}

template <class Scalar>
void define_for(nb::module_& module, nb::class_<Solver<>>& solver) {
  const auto exact = [](const char* name) { return nb::arg(name).noconvert(); };
  const auto define_compressed = [&](auto function) {
    module.def("compressed", function, exact("start"), exact("index"), exact("value"), nb::arg("by_columns"),
               WithoutGil());
  };
  define_compressed(compressed<std::int32_t, Scalar>);
  define_compressed(compressed<std::int64_t, Scalar>);
  solver.def("solve", solve<Scalar>, exact("b"), exact("x"), nb::arg("from_guess"), nb::arg("tolerance"),
             nb::arg("strict"), nb::arg("max_iterations").none(), nb::arg("time_limit").none(),
             nb::arg("callback").none());
  solver.def("precondition", precondition<Scalar>, exact("r"), exact("z"), WithoutGil());
}

Device device_named(std::string_view name) {
  if (name == "cpu" || name == "cuda") return name == "cpu" ? Device::cpu : Device::cuda;
  throw InputError("there is no device \"" + std::string(name) + "\"; choose cpu or cuda");
}

void create_options(Options* place, std::string_view method, std::string_view device, int threads,
                    std::int64_t expected_solves, std::optional<double> damping,
                    std::optional<double> relaxation, std::optional<double> reweighting,
                    std::optional<double> loading) {
  new (place) Options{.method = method_named(method),
                      .device = device_named(device),
                      .threads = threads,
                      .expected_solves = expected_solves,
                      .damping = damping,
                      .relaxation = relaxation,
                      .reweighting = reweighting,
                      .loading = loading};
}

nb::dict fields_of(const Forecast& forecast) {
  nb::dict fields;
  fields["verdict"] = name(forecast.verdict);
  fields["reason"] = forecast.reason;
  fields["radius"] = forecast.radius;
  fields["accuracy"] = name(forecast.accuracy);
  fields["sweeps"] = forecast.sweeps;
  return fields;
}

nb::dict check_matrix(const Matrix& a, double tolerance, int threads) {
  const Check found = [&] {
    const nb::gil_scoped_release released;
    return check(a, {tolerance, threads});
  }();
  nb::dict forecasts;
  forecasts["sync"] = fields_of(found.sync);
  forecasts["damped"] = fields_of(found.damped);
  forecasts["async"] = fields_of(found.async);
  forecasts["serial"] = fields_of(found.serial);
  forecasts["jacobi"] = fields_of(found.jacobi);
  forecasts["gauss_seidel"] = fields_of(found.gauss_seidel);
  nb::dict fields;
  fields["forecasts"] = forecasts;
  fields["diagonally_dominant"] = found.structure.dominance >= Dominance::irreducible;
  fields["walk_summable"] = found.walk_summable;
  fields["walk_summability_radius"] = found.walk_radius ? nb::cast(found.walk_radius->lower) : nb::none();
  fields["definite"] = found.definite;
  fields["precisions"] = name(found.precisions);
  fields["damping"] = found.damping ? nb::cast(found.damping->best) : nb::none();
  fields["remedy"] = name(found.remedy);
  return fields;
}

nb::dict method_table() {
  nb::dict table;
  for (const MethodInfo& info : methods()) table[nb::cast(info.name)] = info.description;
  return table;
}

void define(nb::module_& module) {
  module.def("methods", method_table);
  module.def("check", check_matrix);
  nb::class_<Options>(module, "Options")
      .def("__init__", create_options, nb::arg("method"), nb::arg("device"), nb::arg("threads"),
           nb::arg("expected_solves"), nb::arg("damping").none(), nb::arg("relaxation").none(),
           nb::arg("reweighting").none(), nb::arg("loading").none());
  nb::class_<Matrix>(module, "Matrix").def("as_complex", &Matrix::as_complex, WithoutGil());
  nb::class_<Solver<>> solver(module, "Solver");
  solver.def(nb::init<Matrix, Options>(), WithoutGil())
      .def("update", &Solver<>::update, WithoutGil())
      .def("share", &Solver<>::share, WithoutGil())
      .def("summary", &Solver<>::summary);
  define_for<double>(module, solver);
  define_for<float>(module, solver);
  define_for<std::complex<double>>(module, solver);
  define_for<std::complex<float>>(module, solver);
  define_local(module);
  define_marginals(module);
  define_models(module);
}

}  // namespace
}  // namespace gabp

NB_MODULE(_core, module) { gabp::define(module); }
