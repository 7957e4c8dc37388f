// The equations of kernels/transfer.hpp.

struct RowResidual {
  double sum;
  double terms;
  double lost;  ///< The rounding errors of `sum`, when compensated.
};

/// Keeps the rounding error of the sum (Knuth).
GABP_EQUATION RowResidual operator+(const RowResidual& r, const RowResidual& other) {
  const double sum = r.sum + other.sum;
  const double taken = sum - r.sum;
  return {sum, r.terms + other.terms,
          r.lost + (other.lost + ((r.sum - (sum - taken)) + (other.sum - taken)))};
}

template <bool Compensated>
GABP_EQUATION void subtract_term(RowResidual& r, double a, double x) {
  if constexpr (Compensated) {
    const double term = fma(-a, x, 0.0);  // A product that no compiler may fuse into the sum.
    r = r + RowResidual{term, magnitude(term), fma(-a, x, -term)};
  } else {
    const double term = a * x;
    r.sum -= term;
    r.terms += magnitude(term);
  }
}

template <bool Compensated, class Rows>
GABP_EQUATION RowResidual row_residual(const TrueResidual& k, Rows& rows) {
  const Index i = rows.index();
  RowResidual r{k.b[i], magnitude(k.b[i]), 0};
  subtract_term<Compensated>(r, k.a.diagonal[i], k.x[i]);
  const auto subtract_row = [&](const Csr& a) {
    const auto subtract = [&](Index e) { subtract_term<Compensated>(r, a.value[e], k.x[a.column[e]]); };
    rows.each_of(a.start[i], a.start[i + 1], subtract, r);
  };
  subtract_row(k.a);
  if (k.known.size > 0) subtract_row(k.known);
  return r;
}

template <class Rows>
GABP_EQUATION void apply(const TrueResidual& k, Rows& rows) {
  const Index i = rows.index();
  rows.will_stream(k.a);
  const RowResidual row = k.compensated ? row_residual<true>(k, rows) : row_residual<false>(k, rows);
  const double r = row.sum + row.lost;
  rows.store(k.r, r);
  rows.add(0, square(r * k.plain_unit));
  rows.add(1, square(r * k.inverse_row_max[i] * k.scaled_unit));
  rows.add(2, square(row.terms * k.plain_unit));
  rows.add(3, square(row.terms * k.inverse_row_max[i] * k.scaled_unit));
}

template <class T, class Rows>
GABP_EQUATION void apply(const Import<T>& k, Rows& rows) {
  const Index p = rows.index();
  k.to[p] = static_cast<T>(k.factor * k.from[k.row_at != nullptr ? k.row_at[p] : p]);
}

template <class T, class Rows>
GABP_EQUATION void apply(const Export<T>& k, Rows& rows) {
  const Index i = rows.index();
  k.to[i] = k.base[i] + k.factor * k.from[k.position != nullptr ? k.position[i] : i];
}

template <class Rows>
GABP_EQUATION void apply(const Rescale& k, Rows& rows) {
  const double scaled = k.sign * (k.scaling != nullptr ? rows.load(k.scaling) : 1) * rows.load(k.from);
  const double to = k.base != nullptr ? rows.load(k.base) + scaled : scaled;
  rows.store(k.to, to);
  rows.add(0, magnitude(k.unit * to));
  rows.add(1, square(k.unit * to));
}

template <class Rows>
GABP_EQUATION void apply(const RemoveMeans& k, Rows& rows) {
  const Index begin = k.start[rows.index()];
  const Index end = k.start[rows.index() + 1];
  double sum = 0;
  const auto add = [&](Index m) { sum += k.v[k.member[m]]; };
  rows.each_of(begin, end, add, sum);
  double total = 0;
  const auto add_weight = [&](Index m) { total += magnitude(k.weight[k.member[m]]); };
  if (k.weight != nullptr) rows.each_of(begin, end, add_weight, total);
  rows.each_of(begin, end, [&](Index m) {
    k.v[k.member[m]] -= total > 0 ? sum * (magnitude(k.weight[k.member[m]]) / total) : sum / (end - begin);
  });
}

template <class T, class Rows>
GABP_EQUATION void apply(const Fill<T>& k, Rows& rows) {
  rows.store(k.to, rows.splat(k.value));
}
