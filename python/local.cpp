// gabp._core.LocalSolver
#include "gabp/local.hpp"

#include <nanobind/stl/complex.h>

#include "bindings.hpp"

namespace gabp {
namespace {

nb::dict solve(LocalSolver& solver, double tolerance, bool strict, std::optional<std::int64_t> max_iterations,
               std::optional<double> time_limit) {
  Observer observer{nb::none()};
  set_stopping(solver.options(), tolerance, strict, max_iterations, time_limit, observer);
  const Update update = [&] {
    const nb::gil_scoped_release released;
    return solver.solve();
  }();
  observer.rethrow();
  nb::dict fields = fields_of(update);
  fields["local"] = update.local;
  fields["touched"] = update.touched;
  return fields;
}

template <class T>
nb::ndarray<nb::numpy, const T, nb::ndim<1>> view_of(std::span<const T> values) {
  return {values.data(), {values.size()}};
}

}  // namespace

void define_local(nb::module_& module) {
  using Kind = Change::Kind;
  nb::enum_<Kind>(module, "Change")
      .value("set_b", Kind::set_b)
      .value("add_b", Kind::add_b)
      .value("set_a", Kind::set_a)
      .value("add_a", Kind::add_a)
      .value("connect", Kind::connect)
      .value("disconnect", Kind::disconnect);
  nb::class_<LocalSolver>(module, "LocalSolver")
      .def(
          "__init__",
          [](LocalSolver* place, const Matrix& a, const Array<const double>& b, const Options& options,
             const Array<const double>& guess) {
            new (place) LocalSolver(a, span_of(b), options, span_of(guess));
          },
          WithoutGil())
      .def("apply",
           [](LocalSolver& solver, Kind kind, Index i, Index j, std::complex<double> value) {
             solver.apply({kind, i, j, value});
           })
      .def("solve", solve, nb::arg("tolerance"), nb::arg("strict"), nb::arg("max_iterations").none(),
           nb::arg("time_limit").none())
      .def(
          "x", [](const LocalSolver& solver) { return view_of(solver.x()); },
          nb::rv_policy::reference_internal)
      .def(
          "b", [](const LocalSolver& solver) { return view_of(solver.b()); },
          nb::rv_policy::reference_internal)
      .def(
          "touched", [](const LocalSolver& solver) { return view_of(solver.touched()); },
          nb::rv_policy::copy);
}

}  // namespace gabp
