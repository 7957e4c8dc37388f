#include <cstddef>

#include "methods/exact/blas_threads.hpp"
#include "methods/exact/dense_products.hpp"

// Every BLAS has the Fortran names, whose last arguments are the lengths of the strings.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dgemm_(const char* a_form, const char* b_form, const int* m, const int* n, const int* k,
            const double* alpha, const double* a, const int* lda, const double* b, const int* ldb,
            const double* beta, double* c, const int* ldc, std::size_t, std::size_t);
void dsymm_(const char* side, const char* triangle, const int* m, const int* n, const double* alpha,
            const double* a, const int* lda, const double* b, const int* ldb, const double* beta, double* c,
            const int* ldc, std::size_t, std::size_t);
}
// NOLINTEND(readability-identifier-naming)

namespace gabp {

void multiply(const DenseBlock& a, Reading reading, const DenseBlock& b, const DenseBlock& c) {
  constexpr double one = 1;
  constexpr double zero = 0;
  if (reading == Reading::symmetric) {
    dsymm_("L", "L", &c.rows, &c.columns, &one, a.data, &a.stride, b.data, &b.stride, &zero, c.data,
           &c.stride, 1, 1);
  } else {
    dgemm_(reading == Reading::plain ? "N" : "T", "N", &c.rows, &c.columns, &b.rows, &one, a.data, &a.stride,
           b.data, &b.stride, &zero, c.data, &c.stride, 1, 1);
  }
}

void with_product_threads(int threads, const std::function<void()>& work) {
  const ThreadLimit limit(threads);
  work();
}

}  // namespace gabp
