#pragma once

#include "analysis/marginals/findings.hpp"
#include "sparse/csr.hpp"

namespace gabp {

/// Plain GaBP's variances 1 / P_i and the Bethe log-determinant, with errors unknown. The diagonal is
/// positive. Throws a Refusal if the precisions do not settle at positive values.
Findings bethe_findings(const Csr& a);

}  // namespace gabp
