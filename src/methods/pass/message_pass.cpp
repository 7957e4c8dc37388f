#include "methods/pass/message_pass.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "kernels/stencil.hpp"

namespace gabp {
namespace {

kernels::Ordering ordering_for(const Csr& a, const PassSettings& settings) {
  if (!settings.hardware.backend->on_host() || (settings.any_order && !kernels::looks_like_stencil(a)))
    return kernels::Ordering::coloured;
  return settings.leaves_first ? kernels::Ordering::leaves_first : kernels::Ordering::threaded;
}

template <class T>
kernels::SlicedMatrix<T> slice(const Csr& a, const PassSettings& settings,
                               std::shared_ptr<const kernels::Layout> layout) {
  if (layout) return {a, settings.scale, std::move(layout)};
  return {a, settings.scale, ordering_for(a, settings), settings.hardware};
}

}  // namespace

template <class T>
MessagePass<T>::MessagePass(const Csr& a, const PassSettings& settings,
                            std::shared_ptr<const kernels::Layout> same_pattern)
    : matrix_(slice<T>(a, settings, std::move(same_pattern))),
      w_(layout().template vector<T>()),
      nonzeros_(a.nonzeros()) {
  kernels::Array<double> replaced(*layout().backend, 1);
  auto excess = layout().template vector<T>();
  const auto send = [&](T share, T floor) {
    layout().run(kernels::Precisions<T>{{},
                                        matrix_.values.data(),
                                        matrix_.diagonal.data(),
                                        share,
                                        floor,
                                        w_.data(),
                                        excess.data(),
                                        replaced.data()});
    return replaced.get(0) == 0;
  };
  const auto weight = static_cast<T>(settings.message_weight);
  if (settings.couplings == Couplings::dominated) {
    // Only the last precision of a singular component comes near zero.
    send(weight, 100 * std::numeric_limits<T>::epsilon());
  } else if (settings.couplings == Couplings::mixed || !send(weight, T(1e-4))) {
    // Without walk-summability the precisions may vanish, and even positive ones can make the pass amplify
    // errors.
    send(0, 0);
    name_ = settings.relaxation == 1 ? "symmetric Gauss-Seidel" : "symmetric SOR";
    const auto omega = static_cast<T>(settings.relaxation);
    for (Index i = 0; i < a.size && omega != 1; ++i) {
      w_.data()[i] *= omega;
      excess.data()[i] = (1 / omega - 1) * matrix_.diagonal.data()[i];
    }
  }
  if (matrix_.rounded_off.size() > 0) {
    layout().run(kernels::DiagonalDefect<T>{
        {}, matrix_.diagonal.data(), w_.data(), excess.data(), matrix_.rounded_off.data()});
  }
  matrix_.diagonal = std::move(excess);
}

template <class T>
Route::Traits MessagePass<T>::traits(Method method, double work) const {
  return {.method = method,
          .backend = layout().backend,
          .threads = layout().threads,

          .work = work,
          .descends = true};
}

template <class T>
std::string MessagePass<T>::describe() const {
  return fmt::format("{:>11} variables {:>12} nonzeros  {} in {}", layout().size, nonzeros_, name_,
                     std::is_same_v<T, float> ? "float" : "double");
}

template class MessagePass<float>;
template class MessagePass<double>;

}  // namespace gabp
