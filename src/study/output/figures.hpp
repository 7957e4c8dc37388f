// What the figures show. A method has one style in all of them.
#pragma once

#include <functional>

#include "study/output/svg.hpp"
#include "study/record.hpp"

namespace gabp::study {

[[nodiscard]] Chart residual_by_iteration(const MatrixRecord& matrix);
[[nodiscard]] Chart residual_by_time(const MatrixRecord& matrix);

/// For each tolerance 10⁻¹, 10⁻², ... that a method reached: its error there, and the work until then.
[[nodiscard]] Chart work_precision(const MatrixRecord& matrix);

/// Dolan and Moré's profile: the share of matrices that a method solves within τ times the least cost.
/// A matrix that no method solved stays in the count, and one that was refused does not.
[[nodiscard]] Chart performance_profile(const Record& record, const std::string& cost_name,
                                        const std::function<double(const Run&)>& cost);

}  // namespace gabp::study
