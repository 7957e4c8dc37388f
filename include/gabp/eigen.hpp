// gabp for Eigen 3.4 and 5: gabp::Solver<MatrixType, UpLo> in place of Eigen::ConjugateGradient, and
// gabp::Preconditioner<Scalar, UpLo> inside Eigen's own iterative solvers.
#pragma once

#include "gabp/eigen/preconditioner.hpp"
#include "gabp/eigen/solver.hpp"
