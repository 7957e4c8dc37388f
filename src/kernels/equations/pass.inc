// The equations of kernels/pass.hpp.

template <class T, class Rows>
GABP_EQUATION void apply(const Precisions<T>& k, Rows& rows) {
  const auto zero = rows.splat(0);
  auto messages = zero;
  const auto receive = [&](const auto& edge) {
    const auto a = edge.load(k.a);
    messages = messages - a * edge.neighbour(k.w) * a;
  };
  rows.each_lower(receive, messages);
  const auto diagonal = rows.load(k.diagonal);
  const auto wanted = rows.splat(k.weight) * messages;
  const auto sound = diagonal + wanted > rows.splat(k.floor) * diagonal;
  const auto excess = choose(sound, wanted, zero);
  const auto precision = diagonal + excess;
  rows.store(k.excess, excess);
  rows.store(k.w, choose(precision > zero, rows.splat(1) / precision, rows.splat(1)));
  rows.add(0, choose(sound, zero, rows.splat(1)));
}

template <class T, class Rows>
GABP_EQUATION void apply(const DiagonalDefect<T>& k, Rows& rows) {
  const Index i = rows.index();
  k.defect[i] += static_cast<T>((double{k.diagonal[i]} + k.excess[i]) - 1 / double{k.w[i]});
}

template <class T, class Rows>
GABP_EQUATION void apply(const SendForward<T>& k, Rows& rows) {
  rows.store(k.y, rows.load(k.m.w) * (rows.load(k.r) - rows.lower(k.m.a, k.y)));
}

template <class T, class Rows>
GABP_EQUATION void apply(const SubstituteBack<T>& k, Rows& rows) {
  rows.store(k.x, rows.load(k.y) - rows.load(k.m.w) * rows.upper(k.m.a, k.x));
}

template <class T, class Rows>
GABP_EQUATION void apply(const SubstituteAndKeep<T>& k, Rows& rows) {
  const auto later = rows.load(k.m.w) * rows.upper(k.m.a, k.x);
  rows.store(k.x, rows.load(k.y) - later);
  rows.store(k.y, later);
}

template <class T, class Rows>
GABP_EQUATION void apply(const PassResidual<T>& k, Rows& rows) {
  rows.store(k.t, rows.lower(k.m.a, k.y_minus_x) + rows.load(k.m.excess) * rows.load(k.x));
}

template <class T, class Rows>
GABP_EQUATION void apply(const Restrict<T>& k, Rows& rows) {
  auto sum = rows.splat(0);
  for (int member = 0; member < k.width; ++member) {
    sum = sum + rows.gather(k.members + std::int64_t{member} * k.stride, k.fine);
  }
  rows.store(k.coarse, sum);
}

template <class T, class Rows>
GABP_EQUATION void apply(const Prolong<T>& k, Rows& rows) {
  rows.store(k.fine, rows.load(k.fine) + rows.gather(k.region, k.coarse));
}

template <class T, class Rows>
GABP_EQUATION void apply(const SendFromGuess<T>& k, Rows& rows) {
  rows.will_gather(k.x);
  const auto w = rows.load(k.m.w);
  const auto y = w * (rows.load(k.r) + rows.load(k.m.excess) * rows.load(k.x) - rows.lower(k.m.a, k.v));
  rows.store(k.y, y);
  rows.store(k.v, y - w * rows.upper(k.m.a, k.x));
}

template <class T, class Rows>
GABP_EQUATION void apply(const DenseProduct<T>& k, Rows& rows) {
  auto sum = rows.splat(0);
  for (Index j = 0; j < k.size; ++j) {
    sum = sum + rows.splat(k.r[j]) * rows.load(k.inverse + std::int64_t{j} * k.size);
  }
  rows.store(k.x, sum);
}
