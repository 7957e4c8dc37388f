// The equations of kernels/transfer.hpp.

template <class Rows>
GABP_EQUATION void apply(const TrueResidual& k, Rows& rows) {
  const Index i = rows.index();
  double product = k.a.diagonal[i] * k.x[i];
  double terms = magnitude(product) + magnitude(k.b[i]);
  for (Index e = k.a.start[i]; e < k.a.start[i + 1]; ++e) {
    const double term = k.a.value[e] * k.x[k.a.column[e]];
    product += term;
    terms += magnitude(term);
  }
  if (k.known.size > 0) {
    for (Index e = k.known.start[i]; e < k.known.start[i + 1]; ++e) {
      const double term = k.known.value[e] * k.x[k.known.column[e]];
      product += term;
      terms += magnitude(term);
    }
  }
  const double r = k.b[i] - product;
  k.r[i] = r;
  rows.add(0, square(r * k.plain_unit));
  rows.add(1, square(r * k.inverse_row_max[i] * k.scaled_unit));
  rows.add(2, square(terms * k.inverse_row_max[i] * k.scaled_unit));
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

template <class Rows>
GABP_EQUATION void apply(const Weigh& k, Rows& rows) {
  const auto weighed = rows.load(k.weight) * rows.load(k.from);
  rows.store(k.to, k.base != nullptr ? weighed + rows.load(k.base) : weighed);
}

template <class T, class Rows>
GABP_EQUATION void apply(const Fill<T>& k, Rows& rows) {
  rows.store(k.to, rows.splat(k.value));
}
