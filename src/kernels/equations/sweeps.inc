// The equations of kernels/sweeps.hpp.

template <class Rows, class V>
GABP_EQUATION void measure(const SweptSystem& s, Rows& rows, V residual) {
  rows.add(0, residual * residual);
  rows.add(1, square(rows.load(s.weight) * residual));
}

/// b − Ax, given the product off the diagonal.
template <class Rows, class V>
GABP_EQUATION V residual_from(const SweptSystem& s, Rows& rows, V product) {
  return rows.load(s.b) - rows.load(s.diagonal) * rows.load(s.x) - product;
}

/// a / b, and 0 on padding edges and explicit zeros, where a is 0.
template <class Rows, class V>
GABP_EQUATION V edge_ratio(Rows& rows, V a, V b) {
  return choose(magnitude(a) > rows.splat(0), a / b, rows.splat(0));
}

/// γ of an edge, from its incoming precision and the row's total.
template <class Rows, class V>
GABP_EQUATION V round_trip(Rows& rows, V in, V total) {
  return edge_ratio(rows, in, in - total);
}

template <class Rows, class V>
GABP_EQUATION void count_unstable(Rows& rows, V gamma) {
  rows.add(3, choose(magnitude(gamma) < rows.splat(1), rows.splat(0), rows.splat(1)));
}

/// h_ji at frozen precisions, from A_ij x_j and h_ji − H_i.
template <class V>
GABP_EQUATION V frozen_message(V gamma, V product, V back) {
  return gamma * (product + back) - product;
}

template <class Rows>
GABP_EQUATION void apply(const FirstSweep& k, Rows& rows) {
  measure(k.s, rows, rows.load(k.s.b));
  rows.store(k.s.next_x, rows.load(k.s.b) / rows.load(k.divisor));
}

template <class Rows>
GABP_EQUATION void apply(const JacobiSweep& k, Rows& rows) {
  const auto residual = residual_from(k.s, rows, rows.lower(k.s.a, k.s.x));
  measure(k.s, rows, residual);
  rows.store(k.s.next_x, rows.load(k.s.x) + residual / rows.load(k.s.diagonal));
}

template <class Rows>
GABP_EQUATION void apply(const SorSweep& k, Rows& rows) {
  const auto step = rows.splat(k.omega) / rows.load(k.s.diagonal);
  const auto rest = residual_from(k.s, rows, rows.upper(k.s.a, k.s.x));
  measure(k.s, rows, rest - rows.load(k.lower_sum));
  const auto lower = rows.lower(k.s.a, k.s.next_x);
  rows.store(k.lower_sum, lower);
  rows.store(k.s.next_x, rows.load(k.s.x) + step * (rest - lower));
}

template <class Rows>
GABP_EQUATION void apply(const SyncSweep& k, Rows& rows) {
  const auto zero = rows.splat(0);
  const auto stale = rows.splat(k.damping);
  const auto fresh = rows.splat(1 - k.damping);
  const auto own_precision = rows.load(k.precision);
  const auto own_information = own_precision * rows.load(k.s.x);
  auto precision = rows.load(k.s.diagonal);
  auto information = rows.load(k.s.b);
  auto product = zero;
  const auto receive = [&](const auto& edge) GABP_INLINED {
    const auto a = zero - edge.load(k.s.a);
    const auto their_precision = edge.neighbour(k.precision);
    const auto their_mean = edge.neighbour(k.s.x);
    const auto gain_in = edge_ratio(rows, a, their_precision - edge.load(k.out.precision));
    const auto gain_out = edge_ratio(rows, a, own_precision - edge.load(k.in.precision));
    const auto old_in = edge.load(k.in.information);
    const auto old_out = edge.load(k.out.information);
    const auto in = fresh * (gain_in * (their_precision * their_mean - old_out)) + stale * old_in;
    edge.store(k.in.information, in);
    edge.store(k.out.information, fresh * (gain_out * (own_information - old_in)) + stale * old_out);
    edge.store(k.in.precision, zero - gain_in * a);
    edge.store(k.out.precision, zero - gain_out * a);
    precision = precision - gain_in * a;
    information = information + in;
    product = product - a * their_mean;
    count_unstable(rows, gain_in * gain_out);
  };
  rows.each_lower(receive, precision, information, product);
  measure(k.s, rows, residual_from(k.s, rows, product));
  rows.add(2, square((precision - own_precision) / precision));
  rows.store(k.next_precision, precision);
  rows.store(k.s.next_x, information / precision);
}

template <class Rows>
GABP_EQUATION void apply(const FreezeSync& k, Rows& rows) {
  const auto total = rows.load(k.precision);
  rows.each_lower([&](const auto& edge) {
    const auto in = edge.load(k.in.precision);
    const auto minus_gain = edge_ratio(rows, edge.load(k.a), total - in);
    const auto back = edge.load(k.out.information) / minus_gain;
    edge.store(k.out.information, choose(magnitude(minus_gain) > rows.splat(0), back, rows.splat(0)));
    edge.store(k.in.precision, round_trip(rows, in, total));
  });
}

template <class Rows>
GABP_EQUATION void apply(const FrozenSyncSweep& k, Rows& rows) {
  const auto precision = rows.load(k.precision);
  const auto old_information = precision * rows.load(k.s.next_x);
  auto information = rows.load(k.s.b);
  auto product = rows.splat(0);
  const auto receive = [&](const auto& edge) GABP_INLINED {
    const auto term = edge.load(k.s.a) * edge.neighbour(k.s.x);
    const auto in = frozen_message(edge.load(k.gamma), term, edge.load(k.in) - old_information);
    edge.store(k.in, in);
    information = information + in;
    product = product + term;
  };
  rows.each_lower(receive, information, product);
  measure(k.s, rows, residual_from(k.s, rows, product));
  rows.store(k.s.next_x, information / precision);
}

template <class Rows>
GABP_EQUATION void apply(const FrozenDampedSweep& k, Rows& rows) {
  const auto stale = rows.splat(k.damping);
  const auto fresh = rows.splat(1 - k.damping);
  const auto precision = rows.load(k.precision);
  const auto old_information = precision * rows.load(k.s.x);
  auto information = rows.load(k.s.b);
  auto product = rows.splat(0);
  const auto receive = [&](const auto& edge) GABP_INLINED {
    const auto term = edge.load(k.s.a) * edge.neighbour(k.s.x);
    const auto old_in = edge.load(k.in);
    const auto back = edge.load(k.back);
    const auto in = fresh * frozen_message(edge.load(k.gamma), term, back) + stale * old_in;
    edge.store(k.in, in);
    edge.store(k.back, fresh * (old_in - old_information) + stale * back);
    information = information + in;
    product = product + term;
  };
  rows.each_lower(receive, information, product);
  measure(k.s, rows, residual_from(k.s, rows, product));
  rows.store(k.s.next_x, information / precision);
}

template <class Rows>
GABP_EQUATION void apply(const AsyncSweep& k, Rows& rows) {
  auto precision = rows.load(k.s.diagonal);
  auto information = rows.load(k.s.b);
  auto product = rows.splat(0);
  const auto receive = [&](const auto& edge) GABP_INLINED {
    const auto in_precision = edge.receive(k.reverse, k.out.precision);
    const auto in_information = edge.receive(k.reverse, k.out.information);
    product = product + edge.load(k.s.a) * edge.neighbour(k.s.x);
    edge.store(k.in.precision, in_precision);
    edge.store(k.in.information, in_information);
    precision = precision + in_precision;
    information = information + in_information;
  };
  rows.each_lower(receive, precision, information, product);
  rows.each_lower([&](const auto& edge) {
    const auto a = edge.load(k.s.a);
    const auto gain = edge_ratio(rows, a, edge.load(k.in.precision) - precision);
    const auto out = gain * (information - edge.load(k.in.information));
    edge.send(k.out.precision, gain * a);
    edge.send(k.out.information, out);
  });
  measure(k.s, rows, residual_from(k.s, rows, product));
  rows.add(2, square((precision - rows.load(k.precision)) / precision));
  rows.store(k.precision, precision);
  rows.store(k.s.next_x, information / precision);
}

template <class Rows>
GABP_EQUATION void apply(const SerialSweep& k, Rows& rows) {
  const auto zero = rows.splat(0);
  const auto c = rows.splat(k.c);
  const auto minus_share = rows.splat(-1 / k.c);
  const auto sent_precision = rows.load(k.sent.precision);
  const auto sent_information = rows.load(k.sent.information);
  auto precisions = zero;
  auto informations = zero;
  auto product = zero;
  const auto receive = [&](const auto& edge) GABP_INLINED {
    const auto a = minus_share * edge.load(k.s.a);
    const auto gain_out = edge_ratio(rows, a, sent_precision - edge.load(k.in.precision));
    const auto out = gain_out * (sent_information - edge.load(k.in.information));
    const auto gain_in = edge_ratio(rows, a, edge.neighbour(k.sent.precision) + gain_out * a);
    const auto in = gain_in * (edge.neighbour(k.sent.information) - out);
    edge.store(k.in.precision, zero - gain_in * a);
    edge.store(k.in.information, in);
    precisions = precisions - gain_in * a;
    informations = informations + in;
    product = product + edge.load(k.s.a) * edge.neighbour(k.s.x);
    count_unstable(rows, gain_in * gain_out);
  };
  rows.each_lower(receive, precisions, informations, product);
  const auto early_precision = rows.load(k.s.diagonal) + c * precisions;
  const auto early_information = rows.load(k.s.b) + c * informations;
  precisions = zero;
  informations = zero;
  rows.each_upper(receive, precisions, informations, product);

  const auto precision = rows.load(k.early.precision) + c * precisions;
  measure(k.s, rows, residual_from(k.s, rows, product));
  rows.add(2, square((precision - rows.load(k.precision)) / precision));
  rows.store(k.precision, precision);
  rows.store(k.s.next_x, (rows.load(k.early.information) + c * informations) / precision);
  rows.store(k.early.precision, early_precision);
  rows.store(k.early.information, early_information);
  rows.store(k.sent.precision, early_precision + c * precisions);
  rows.store(k.sent.information, early_information + c * informations);
}

template <class Rows>
GABP_EQUATION void apply(const FreezeSerial& k, Rows& rows) {
  const auto total = rows.load(k.sent.precision);
  const auto freeze = [&](const auto& edge) {
    edge.store(k.in.precision, round_trip(rows, edge.load(k.in.precision), total));
  };
  rows.each_lower(freeze);
  rows.each_upper(freeze);
  rows.store(k.sent.information, rows.load(k.sent.information) / total);
}

template <class Rows>
GABP_EQUATION void apply(const FrozenSerialSweep& k, Rows& rows) {
  const auto c = rows.splat(k.c);
  const auto share = rows.splat(1 / k.c);
  const auto precision = rows.load(k.precision);
  const auto variance = rows.splat(1) / precision;
  const auto sent_information = precision * rows.load(k.sent_mean);
  auto informations = rows.splat(0);
  auto product = rows.splat(0);
  const auto receive = [&](const auto& edge) GABP_INLINED {
    const auto a = edge.load(k.s.a);
    const auto in = frozen_message(edge.load(k.gamma), share * a * edge.neighbour(k.sent_mean),
                                   edge.load(k.in) - sent_information);
    edge.store(k.in, in);
    informations = informations + in;
    product = product + a * edge.neighbour(k.s.x);
  };
  rows.each_lower(receive, informations, product);
  const auto early = rows.load(k.s.b) + c * informations;
  informations = rows.splat(0);
  rows.each_upper(receive, informations, product);

  measure(k.s, rows, residual_from(k.s, rows, product));
  rows.store(k.s.next_x, variance * (rows.load(k.early_information) + c * informations));
  rows.store(k.early_information, early);
  rows.store(k.sent_mean, variance * (early + c * informations));
}

template <class Rows>
GABP_EQUATION void apply(const Weigh& k, Rows& rows) {
  rows.store(k.to, rows.load(k.weight) * rows.load(k.from));
}
