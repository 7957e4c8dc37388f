#include "methods/message_pass.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "sparse/tune.hpp"

namespace gabp {
namespace {

template <class T>
kernels::SlicedMatrix<T> slice(const Csr& a, const PassSettings& settings,
                               std::shared_ptr<const kernels::Layout> layout) {
  if (layout) return {a, settings.scale, std::move(layout)};
  const bool host = settings.hardware.backend->on_host();
  return {a, settings.scale, host ? kernels::Ordering::threaded : kernels::Ordering::coloured,
          settings.hardware};
}

}  // namespace

template <class T>
MessagePass<T>::MessagePass(const Csr& a, const PassSettings& settings,
                            std::shared_ptr<const kernels::Layout> same_pattern)
    : matrix_(slice<T>(a, settings, std::move(same_pattern))),
      w_(layout().template vector<T>()),
      nonzeros_(a.nonzeros()) {
  kernels::Array<double> replaced(*layout().backend, 1);
  const auto send = [&](T weight, T floor, T* excess) {
    layout().run(kernels::Precisions<T>{{},
                                        matrix_.values.data(),
                                        matrix_.diagonal.data(),
                                        weight,
                                        floor,
                                        w_.data(),
                                        excess,
                                        replaced.data()});
    return replaced.get(0) == 0;
  };
  if (settings.dominant) {
    // Only the last precision of a singular component comes near zero.
    send(1, 100 * std::numeric_limits<T>::epsilon(), matrix_.diagonal.data());
    return;
  }
  auto excess = layout().template vector<T>();
  gauss_seidel_ = !send(T(tune("WEIGHT", 1)), T(tune("FLOOR", 1e-4)), excess.data());
  if (gauss_seidel_) send(0, 0, excess.data());
  matrix_.diagonal = std::move(excess);
}

template <class T>
Route::Traits MessagePass<T>::traits(Method method, double work) const {
  return {.method = method,
          .backend = layout().backend,
          .threads = layout().threads,
          .trust = std::is_same_v<T, float> ? tune("TRUST", 1e-3) : 1e-14,
          .work = work,
          .descends = true};
}

template <class T>
std::string MessagePass<T>::describe() const {
  return fmt::format("{:>11} variables {:>12} nonzeros  {} in {}", layout().size, nonzeros_,
                     gauss_seidel_ ? "symmetric Gauss-Seidel" : "message pass",
                     std::is_same_v<T, float> ? "float" : "double") +
         (tune("TRACE", 0) > 0 ? fmt::format(" pad {:.2f} units/row {:.3f} stages {}",
                                             layout().slots / double(nonzeros_ - layout().size),
                                             double(layout().lower.size()) / layout().size,
                                             layout().task_start.size() / layout().threads)
                               : "");
}

template class MessagePass<float>;
template class MessagePass<double>;

Step CgProgress::report() const {
  const kernels::CgState now = state_.get(0);
  Step step{.residual = std::sqrt(kernels::ratio(now.plain, first_.plain)),
            .scaled = std::sqrt(kernels::ratio(now.scaled, first_.scaled))};
  if (now.alpha == 0 && now.plain > 0) step.failure = Status::not_definite;
  return step;
}

}  // namespace gabp
