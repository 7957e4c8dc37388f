// The equations of kernels/dense.hpp.

GABP_EQUATION double& lower_entry(const DenseSweep& s, Index i, Index j) {
  return i > j ? s.m[std::int64_t{i} * s.size + j] : s.m[std::int64_t{j} * s.size + i];
}

template <class Rows>
GABP_EQUATION void apply(const TakePivot& k, Rows& rows) {
  const Index i = rows.index();
  double& entry = lower_entry(k.s, i, k.pivot);
  if (i == k.pivot) k.s.column[k.s.size] = entry > k.vanishing ? 1 / entry : 0;
  k.s.column[i] = i == k.pivot ? -1 : entry;
  entry = 0;
}

template <class Rows>
GABP_EQUATION void apply(const SweepPivot& k, Rows& rows) {
  const Index i = rows.index();
  const double* column = k.s.column;
  const double gain = column[i] * column[k.s.size];
  double* row = &lower_entry(k.s, i, 0);
  if (gain != 0) rows.each_of(0, i + 1, [&](Index j) { row[j] -= gain * column[j]; });
}

template <class T, class Rows>
GABP_EQUATION void apply(const KeepInverse<T>& k, Rows& rows) {
  const Index i = rows.index();
  T* row = k.inverse + std::int64_t{i} * k.s.size;
  rows.each_of(0, k.s.size, [&](Index j) { row[j] = static_cast<T>(-lower_entry(k.s, i, j)); });
}
