/* gabp from C, and from any language that calls C. No function keeps or changes the arrays of a matrix, or b.
 * Different handles may be used by different threads at once. */
#ifndef GABP_GABP_H
#define GABP_GABP_H

/* NOLINTBEGIN(modernize-deprecated-headers, readability-identifier-naming) */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the functions that can fail return. After anything but GABP_OK, gabp_last_error() has the reason. */
typedef enum gabp_code {
  GABP_OK = 0,
  GABP_NOT_SOLVED = 1, /* The result says why. After a solve, x is the best iterate found. */
  GABP_BAD_INPUT = 2,
  GABP_OUT_OF_MEMORY = 3,
  GABP_INTERNAL_ERROR = 4
} gabp_code;

/* How the arrays are laid out: 0, or a sum of these. 0 is real rows, both triangles, numbered from 0. */
enum {
  GABP_LOWER = 1,      /* Read only the lower triangle, */
  GABP_UPPER = 2,      /* or only the upper. */
  GABP_ONE_BASED = 4,  /* Rows, columns and entries are numbered from 1. */
  GABP_BY_COLUMNS = 8, /* The arrays are compressed columns: column starts and row numbers. */
  GABP_COMPLEX = 16    /* Hermitian. Each value of A, b and x is two doubles: real part, imaginary part. */
};

enum { GABP_DEVICE_CPU = 0, GABP_DEVICE_CUDA = 1 };

/* A zero field asks for the default, and so does a null pointer to the whole. */
typedef struct gabp_options {
  const char* method;     /* A name such as "junction-tree". The default is "auto". */
  double tolerance;       /* A strict bound on the relative residual. Default: 1e-8, or the rounding floor. */
  int64_t max_iterations; /* By default a solve goes on while the residual keeps falling. */
  double time_limit;      /* Seconds for one solve. */
  int64_t expected_solves; /* Right-hand sides expected for each matrix; guides "auto". */
  int32_t threads;         /* At most this many. */
  int32_t device;          /* GABP_DEVICE_CPU or GABP_DEVICE_CUDA. */
  /* Called after each iteration with an estimate of the residual. Return nonzero to stop. */
  int (*callback)(int64_t iteration, double residual, void* context);
  void* context;
} gabp_options;

/* The strings are static. */
typedef struct gabp_result {
  const char* status; /* "converged", or what ended the solve. */
  const char* method; /* The method that produced x. */
  int64_t iterations;
  double residual;        /* |b - Ax| / |b|, recomputed. */
  double scaled_residual; /* The same with each row divided by its largest entry. */
  double setup_seconds;
  double solve_seconds;
} gabp_result;

/* As for gabp_options, zero asks for the default. */
typedef struct gabp_marginal_options {
  const char* method;  /* A name such as "exact". The default is "auto". */
  double accuracy;     /* The mean relative error allowed in the variances. Default: 0.01. */
  uint64_t seed;       /* Of the samples. Default: 1. */
  int32_t threads;     /* At most this many. */
  int32_t sum_to_zero; /* If nonzero, x sums to zero on each component whose rows do. */
} gabp_marginal_options;

/* The strings are static. After GABP_NOT_SOLVED the numbers are NaN. */
typedef struct gabp_marginal_result {
  const char* status; /* "converged", or why the matrix was refused. */
  const char* method; /* The route that ran. */
  double log_determinant;
  double log_determinant_error; /* An estimated bound on the absolute error. */
  double variance_error;        /* The same on the mean relative error. */
} gabp_marginal_result;

typedef struct gabp_matrix gabp_matrix;
typedef struct gabp_solver gabp_solver;

/* Copies and checks an n by n matrix. row_start has n + 1 elements; column and value have `entries`.
 * Columns may be unsorted, and duplicates are summed. On failure *matrix is null. */
gabp_code gabp_matrix_from_csr32(int32_t n, int32_t entries, const int32_t* row_start, const int32_t* column,
                                 const double* value, int layout, gabp_matrix** matrix);
gabp_code gabp_matrix_from_csr64(int64_t n, int64_t entries, const int64_t* row_start, const int64_t* column,
                                 const double* value, int layout, gabp_matrix** matrix);
/* Both free functions accept null. A matrix may be freed while solvers made from it live on. */
void gabp_matrix_free(gabp_matrix* matrix);

/* Sets up for any number of solves. On failure *solver is null. */
gabp_code gabp_solver_create(const gabp_matrix* matrix, const gabp_options* options, gabp_solver** solver);
/* Takes a new matrix, reusing what it can if the pattern is the same. */
gabp_code gabp_solver_update(gabp_solver* solver, const gabp_matrix* matrix);
/* Replaces all the options. A new method, device, thread count or expected_solves repeats the set-up. */
gabp_code gabp_solver_set_options(gabp_solver* solver, const gabp_options* options);
void gabp_solver_free(gabp_solver* solver);

/* Solve from x = 0, or from the guess in x. b and x have n values, and may be one array. result may be null.
 */
gabp_code gabp_solve(gabp_solver* solver, const double* b, double* x, gabp_result* result);
gabp_code gabp_solve_from(gabp_solver* solver, const double* b, double* x, gabp_result* result);

/* z = inv(M) r for a fixed M that approximates A: a preconditioner for the caller's own Krylov method. */
gabp_code gabp_precondition(gabp_solver* solver, const double* r, double* z);

/* The diagonal of the inverse of a positive definite matrix, as n real numbers, and its log-determinant.
 * options and result may be null. The variances are written only if the code is GABP_OK. */
gabp_code gabp_marginals(const gabp_matrix* matrix, const gabp_marginal_options* options, double* variances,
                         gabp_marginal_result* result);

/* The cause and remedy of this thread's latest failure, valid until its next. */
const char* gabp_last_error(void);
const char* gabp_version(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-deprecated-headers, readability-identifier-naming) */

#endif
