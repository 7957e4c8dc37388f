// The equations of kernels/pass_cg.hpp.

/// What a product with v has lost to the rounding of the matrix.
template <class T, class Rows, class V>
GABP_EQUATION V defect_times(const PassMatrix<T>& m, Rows& rows, V v) {
  return sizeof(T) < sizeof(double) ? rows.load(m.defect) * v : rows.splat(0);
}

/// The sums of EisenstatStart and EisenstatUpdate. P s stands in for the residual r = (P + L) s.
template <class T, class Rows, class V>
GABP_EQUATION void add_eisenstat_norms(const ConstantMode<T>& constant, Rows& rows, V s, V w) {
  const auto ps = s / w;
  rows.add(0, ps * s);
  rows.add(1, ps * ps);
  rows.add(2, s * s);
  if (constant.v != nullptr) rows.add(3, ps * rows.load(constant.v));
}

template <class T, class Rows>
GABP_EQUATION void apply(const ConstantDirection<T>& k, Rows& rows) {
  auto later = rows.splat(0);
  const auto add = [&](const auto& edge) { later = later + edge.load(k.m.a); };
  rows.each_upper(add, later);
  rows.store(k.v, rows.splat(1) + rows.load(k.m.w) * later);
}

template <class T, class Rows>
GABP_EQUATION void apply(const EisenstatStart<T>& k, Rows& rows) {
  const auto w = rows.load(k.m.w);
  const auto s = w * (rows.load(k.s) - rows.lower(k.m.a, k.s));
  rows.store(k.s, s);
  rows.store(k.x, rows.splat(0));
  add_eisenstat_norms(k.constant, rows, s, w);
}

template <class T, class Rows>
GABP_EQUATION void apply(const EisenstatDirection<T>& k, Rows& rows) {
  const auto w = rows.load(k.m.w);
  auto d = rows.load(k.s) + rows.splat(k.state->beta) * rows.load(k.d);
  if (k.constant.v != nullptr) d = d + rows.splat(k.state->along_constant) * rows.load(k.constant.v);
  const auto later = rows.upper(k.m.a, k.p);
  const auto p = d - w * later;
  rows.store(k.d, d);
  rows.store(k.p, p);
  rows.add(0, p * (d / w + later - rows.load(k.m.excess) * p + defect_times(k.m, rows, p)));
}

template <class T, class Rows>
GABP_EQUATION void apply(const EisenstatUpdate<T>& k, Rows& rows) {
  const auto alpha = rows.splat(k.state->alpha);
  const auto w = rows.load(k.m.w);
  const auto p = rows.load(k.p_then_u);
  const auto p_plus_u = rows.load(k.d) - w * (rows.load(k.m.excess) * p + rows.lower(k.m.a, k.p_then_u)) +
                        w * defect_times(k.m, rows, p);
  const auto s = rows.load(k.s) - alpha * p_plus_u;
  rows.store(k.p_then_u, p_plus_u - p);
  const auto x = rows.load(k.x) + alpha * p;
  rows.store(k.x, x);
  rows.store(k.s, s);
  add_eisenstat_norms(k.constant, rows, s, w);
  rows.add(4, square(x / w));
  rows.add(5, x * x);
}

template <class T, class Rows>
GABP_EQUATION void apply(const FlexibleStart<T>& k, Rows& rows) {
  const auto r = rows.load(k.r);
  rows.store(k.x, rows.splat(0));
  rows.add(0, r * r);
  rows.add(1, square(r * rows.load(k.w)));
}

template <class T, class Rows>
GABP_EQUATION void apply(const FlexibleProduct<T>& k, Rows& rows) {
  const auto z = rows.load(k.z);
  const auto az = rows.lower(k.m.a, k.z) + rows.load(k.y) / rows.load(k.m.w) - rows.load(k.m.excess) * z +
                  defect_times(k.m, rows, z);
  rows.store(k.az, az);
  rows.add(0, z * rows.load(k.r));
  rows.add(1, z * az);
  if (k.ap != nullptr) rows.add(2, z * rows.load(k.ap));
}

template <class T, class Rows>
GABP_EQUATION void apply(const FlexibleUpdate<T>& k, Rows& rows) {
  const auto alpha = rows.splat(k.state->alpha);
  const auto beta = rows.splat(k.state->beta);
  const auto p = rows.load(k.z) + beta * rows.load(k.p);
  const auto ap = rows.load(k.az) + beta * rows.load(k.ap);
  const auto r = rows.load(k.r) - alpha * ap;
  rows.store(k.p, p);
  rows.store(k.ap, ap);
  const auto x = rows.load(k.x) + alpha * p;
  const auto w = rows.load(k.w);
  rows.store(k.x, x);
  rows.store(k.r, r);
  rows.add(0, r * r);
  rows.add(1, square(r * w));
  rows.add(2, square(x / w));
  rows.add(3, x * x);
}

template <class T, class Rows>
GABP_EQUATION void apply(const FirstCoarseStep<T>& k, Rows& rows) {
  rows.store(k.r, rows.load(k.r) - rows.splat(k.first->alpha) * rows.load(k.ap));
}

template <class T, class Rows>
GABP_EQUATION void apply(const SecondCoarseStep<T>& k, Rows& rows) {
  const auto along_p = rows.splat(k.first->alpha + k.second->alpha * k.second->beta);
  rows.store(k.z, along_p * rows.load(k.p) + rows.splat(k.second->alpha) * rows.load(k.z));
}
