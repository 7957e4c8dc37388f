// The equations of kernels/transfer.hpp.

struct RowResidual {
  double sum;
  double terms;
  double lost;  ///< The rounding errors of `sum`, when compensated.
};

template <bool Compensated>
GABP_EQUATION void subtract_term(RowResidual& r, double a, double x) {
  if constexpr (Compensated) {
    const double term = fma(-a, x, 0.0);  // A product that no compiler may fuse into the sum below.
    const double sum = r.sum + term;
    const double taken = sum - r.sum;
    r.lost += fma(-a, x, -term) + ((r.sum - (sum - taken)) + (term - taken));
    r.sum = sum;
    r.terms += magnitude(term);
  } else {
    const double term = a * x;
    r.sum -= term;
    r.terms += magnitude(term);
  }
}

template <bool Compensated>
GABP_EQUATION RowResidual row_residual(const TrueResidual& k, Index i) {
  RowResidual r{k.b[i], magnitude(k.b[i]), 0};
  subtract_term<Compensated>(r, k.a.diagonal[i], k.x[i]);
  for (Index e = k.a.start[i]; e < k.a.start[i + 1]; ++e)
    subtract_term<Compensated>(r, k.a.value[e], k.x[k.a.column[e]]);
  if (k.known.size > 0) {
    for (Index e = k.known.start[i]; e < k.known.start[i + 1]; ++e) {
      subtract_term<Compensated>(r, k.known.value[e], k.x[k.known.column[e]]);
    }
  }
  return r;
}

template <class Rows>
GABP_EQUATION void apply(const TrueResidual& k, Rows& rows) {
  const Index i = rows.index();
  rows.will_stream(k.a);
  const RowResidual row = k.compensated ? row_residual<true>(k, i) : row_residual<false>(k, i);
  const double r = row.sum + row.lost;
  k.r[i] = r;
  rows.add(0, square(r * k.plain_unit));
  rows.add(1, square(r * k.inverse_row_max[i] * k.scaled_unit));
  rows.add(2, square(row.terms * k.plain_unit));
  rows.add(3, square(row.terms * k.inverse_row_max[i] * k.scaled_unit));
}

template <class T, class Rows>
GABP_EQUATION void apply(const Import<T>& k, Rows& rows) {
  k.to[rows.index()] = static_cast<T>(k.factor * k.from[k.row_at[rows.index()]]);
}

template <class T, class Rows>
GABP_EQUATION void apply(const Export<T>& k, Rows& rows) {
  const Index i = rows.index();
  k.to[i] = k.base[i] + k.factor * k.from[k.position[i]];
}

template <class T, class Rows>
GABP_EQUATION void apply(const Fill<T>& k, Rows& rows) {
  rows.store(k.to, rows.splat(k.value));
}
