/* C: the resistance between two neighbours in a large grid of 1 ohm resistors, which tends to 1/2 ohm. */
#include <gabp/gabp.h>
#include <stdio.h>

enum { side = 200, n = side * side, here = n / 2 + side / 2, there = here + 1 };

static int32_t row_start[n + 1], column[3 * n];
static double value[3 * n], current[n], voltage[n];

int main(void) {
  int32_t entries = 0;
  for (int32_t i = 0; i < n; ++i) { /* The lower triangle of Kirchhoff's equations, with the rim earthed. */
    if (i >= side) column[entries] = i - side, value[entries++] = -1;
    if (i % side > 0) column[entries] = i - 1, value[entries++] = -1;
    column[entries] = i, value[entries++] = 4;
    row_start[i + 1] = entries;
  }
  current[here] = 1;
  current[there] = -1;

  gabp_matrix* a = NULL;
  gabp_solver* solver = NULL;
  gabp_code code = gabp_matrix_from_csr32(n, entries, row_start, column, value, GABP_LOWER, &a);
  if (code == GABP_OK) code = gabp_solver_create(a, NULL, &solver);
  if (code == GABP_OK) code = gabp_solve(solver, current, voltage, NULL);
  gabp_solver_free(solver);
  gabp_matrix_free(a);
  if (code != GABP_OK) {
    fprintf(stderr, "%s\n", gabp_last_error());
    return 1;
  }

  const double ohms = voltage[here] - voltage[there];
  printf("%.4f ohm\n", ohms);
  return ohms > 0.499 && ohms < 0.501 ? 0 : 1;
}
