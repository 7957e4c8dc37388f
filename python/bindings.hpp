// What the files of gabp._core share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <exception>
#include <functional>
#include <vector>

#include "gabp/marginals.hpp"
#include "gabp/result.hpp"

namespace nb = nanobind;

namespace gabp {

template <class T>
using Array = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class T>
std::span<T> span_of(const Array<T>& array) {
  return {array.data(), array.size()};
}

/// A NumPy array that takes the vector over.
template <class T>
nb::object array_of(std::vector<T> values) {
  auto* const owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::ndarray<nb::numpy, T, nb::ndim<1>>(owned->data(), {owned->size()}, owner).cast();
}

/// Lets Python see the iterations: the caller's callback at each, and signal handlers now and then.
/// An exception from either ends the solve in good order, and is raised afterwards.
class Observer {
 public:
  explicit Observer(nb::handle callback) : callback_(callback) {}

  bool operator()(const Progress& progress) {
    if (error_) return false;
    if (callback_.is_none() && progress.seconds < next_check_) return true;
    next_check_ = progress.seconds + seconds_between_signal_checks;
    const std::span<const double> x = callback_.is_none() ? std::span<const double>() : progress.x();
    const nb::gil_scoped_acquire gil;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!callback_.is_none()) callback_(nb::bytearray(x.data(), x.size_bytes()));
      return true;
    } catch (const nb::python_error&) {
      error_ = std::current_exception();
      return false;
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  static constexpr double seconds_between_signal_checks = 0.05;  // Taking the GIL may mean a wait.

  nb::handle callback_;
  double next_check_ = seconds_between_signal_checks;
  std::exception_ptr error_;
};

inline nb::dict fields_of(const Result& result) {
  nb::dict fields;
  fields["success"] = result.success;
  fields["status"] = name(result.status);
  fields["message"] = describe(result.status);
  fields["method"] = name(result.method);
  fields["reason"] = result.reason;
  fields["iterations"] = result.iterations;
  fields["residual"] = result.residual;
  fields["scaled_residual"] = result.scaled_residual;
  fields["setup_seconds"] = result.setup_seconds;
  fields["solve_seconds"] = result.solve_seconds;
  fields["threads"] = result.threads;
  return fields;
}

inline void set_stopping(Options& options, double tolerance, bool strict,
                         std::optional<std::int64_t> max_iterations, std::optional<double> time_limit,
                         Observer& observer) {
  options.tolerance = strict ? std::optional(tolerance) : std::nullopt;
  options.default_tolerance = tolerance;
  options.max_iterations = max_iterations;
  options.time_limit = time_limit;
  options.callback = std::ref(observer);  // Every solve replaces it, and nothing else calls it.
}

nb::dict fields_of(Marginals found);
/// `pairs` holds the two variables of each in turn. Borrows the observer, which decides on cancelling.
MarginalOptions marginal_options(std::string_view method, double accuracy, std::span<const Index> pairs,
                                 std::uint64_t seed, Observer& observer);

void define_local(nb::module_& module);
void define_marginals(nb::module_& module);
void define_models(nb::module_& module);

}  // namespace gabp
