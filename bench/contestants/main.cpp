// The program that gabp-bench starts for one solver, which the build names in GABP_SOLVE.
#include "study/solvers/solvers.hpp"

int main(int argc, char** argv) {
  return argc == 2 ? gabp::study::serve(argv[1], gabp::study::GABP_SOLVE) : 2;
}
