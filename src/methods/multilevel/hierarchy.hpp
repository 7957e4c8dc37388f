// The levels of gabp-multilevel: each sums the one before over regions of strongly coupled variables.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "methods/multilevel/regions.hpp"
#include "methods/pass/message_pass.hpp"

namespace gabp {

/// Around very strong edges the full pass overshoots twofold, and so does not smooth.
inline constexpr double smoothing_message_weight = 0.93;

struct Smoothing {
  PassSettings settings;
  bool lines;  ///< As in Level.
};
/// The pass that suits the finest level, or a coarse one.
Smoothing smoothing_for(const Csr& a, PassSettings settings, bool coarse);

/// The regions of one level, and the same between the layouts of that level and the next.
struct Coarsening {
  Coarsening(Regions found, const kernels::Layout& fine, const kernels::Layout& coarse);

  Regions regions;
  int width = 0;                  ///< The size of the largest region.
  kernels::Array<Index> members;  ///< `width` columns of fine positions.
  kernels::Array<Index> region;   ///< The coarse position of each fine one.
};

template <class T>
struct Level {
  MessagePass<T> pass;
  std::shared_ptr<const Coarsening> to_next;  ///< Null on the last level.
  kernels::Array<T> inverse;                  ///< Dense, on a last level that is small enough.
  bool lines = false;                         ///< The strong couplings form lines, which the pass solves.
  int steps = 1;                              ///< Krylov steps at each visit from the level before.
  int fixed_steps = 1;                        ///< The same in the linear cycle,
  double fixed_length = 1;                    ///< and their length.
};

template <class T>
class Hierarchy {
 public:
  /// `same_pattern`, if given, lends its regions and layouts.
  Hierarchy(const Csr& a, const PassSettings& settings, const Hierarchy* same_pattern);

  [[nodiscard]] const std::vector<Level<T>>& levels() const { return levels_; }
  /// Of one cycle with its product, in matrix entries.
  [[nodiscard]] double work() const;
  [[nodiscard]] std::string describe() const;

 private:
  void add_level(const Csr& a, const PassSettings& settings, const Hierarchy* same_pattern);
  void choose_steps(bool on_host);
  void choose_fixed_steps();

  std::vector<Level<T>> levels_;
};

extern template class Hierarchy<float>;
extern template class Hierarchy<double>;

}  // namespace gabp
