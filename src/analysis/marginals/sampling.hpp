// Variances to a stated accuracy without a factorisation: each variable's neighbourhood gives most of its
// variance, and samples of the model give the rest without bias, however far away its cause lies.
#pragma once

#include "analysis/marginals/findings.hpp"
#include "analysis/marginals/samplers.hpp"

namespace gabp {

/// Hardly any run takes less, in matrix entries swept.
double least_sampling_work(const GaussianModel& model);

/// Only the variances that the model reports are found. The model has a variable.
Findings sampled_findings(const GaussianModel& model, const SamplingSettings& settings);

}  // namespace gabp
