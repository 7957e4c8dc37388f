// The equations of kernels/krylov.hpp.

template <class Rows>
GABP_EQUATION auto times_matrix(Rows& rows, const double* a, const double* diagonal, const double* v) {
  return rows.load(diagonal) * rows.load(v) + rows.lower(a, v) + rows.upper(a, v);
}

template <class Rows>
GABP_EQUATION void apply(const CgDirection& k, Rows& rows) {
  rows.store(k.p, rows.load(k.w) * rows.load(k.r) + rows.splat(k.state->beta) * rows.load(k.p));
}

template <class Rows>
GABP_EQUATION void apply(const CgProduct& k, Rows& rows) {
  const auto ap = times_matrix(rows, k.a, k.diagonal, k.p);
  rows.store(k.ap, ap);
  rows.add(0, rows.load(k.p) * ap);
}

template <class Rows>
GABP_EQUATION void apply(const CgUpdate& k, Rows& rows) {
  const auto alpha = rows.splat(k.state->alpha);
  const auto r = rows.load(k.r) - alpha * rows.load(k.ap);
  const auto z = rows.load(k.w) * r;
  rows.store(k.x, rows.load(k.x) + alpha * rows.load(k.p));
  rows.store(k.r, r);
  rows.add(0, r * z);
  rows.add(1, r * r);
  rows.add(2, z * z);
}

template <class Rows>
GABP_EQUATION void apply(const MinresProduct& k, Rows& rows) {
  const MinresState& s = *k.state;
  const auto next = rows.splat(ratio(1, s.beta)) * times_matrix(rows, k.a, k.diagonal, k.z) -
                    rows.splat(ratio(s.beta, s.old_beta)) * rows.load(k.older);
  rows.store(k.older, next);
  rows.add(0, rows.load(k.z) * next);
}

template <class Rows>
GABP_EQUATION void apply(const MinresOrthogonalise& k, Rows& rows) {
  const auto next =
      rows.load(k.next) - rows.splat(ratio(k.state->alpha, k.state->beta)) * rows.load(k.newest);
  rows.store(k.next, next);
  rows.add(0, next * rows.load(k.w) * next);
}

template <class Rows>
GABP_EQUATION void apply(const MinresUpdate& k, Rows& rows) {
  const MinresState& s = *k.state;
  const auto d = rows.splat(ratio(1, s.gamma)) *
                 (rows.splat(ratio(1, s.old_beta)) * rows.load(k.z) -
                  rows.splat(s.epsilon) * rows.load(k.older_d) - rows.splat(s.delta) * rows.load(k.d));
  rows.store(k.older_d, d);
  const auto x = rows.load(k.x) + rows.splat(s.phi) * d;
  rows.store(k.x, x);
  rows.add(0, x * x / rows.load(k.w));
  rows.store(k.z, rows.load(k.w) * rows.load(k.next));
}
