// Every kernel of the Krylov and multilevel methods against its textbook equation.
#include "bench_top.hpp"

namespace gabp::test {
namespace {

using namespace kernels;

TEST_CASE("the natural ordering keeps every pair of neighbours in order") {
  for (const Matrix& a : {generate("porous3d", 30'000), irregular_graph(20'000)}) {
    for (const int threads : {1, 2}) {
      const Layout layout(csr_of(a), Ordering::natural, {.threads = threads});
      REQUIRE(layout.threads == threads);
      REQUIRE(std::ranges::all_of(entries_of(a), [&](const Entry& entry) {
        return (entry.row < entry.column) == (layout.position[entry.row] < layout.position[entry.column]);
      }));
    }
  }
}

TEST_CASE("with leaves first, each variable of a forest has at most one later neighbour") {
  Dice dice(3);
  std::vector<Entry> edges;
  for (Index i = 1; i < 30'000; ++i) {
    if (i % 1000 != 0) edges.push_back({i, i - 1 - dice.below(std::min(i % 1000, 5)), -1});
  }
  const Matrix a = with_diagonal(30'000, edges, 2);
  for (const int threads : {1, 2}) {
    const Layout layout(csr_of(a), Ordering::leaves_first, {.threads = threads});
    std::vector<int> later(a.size());
    for (const Entry& edge : edges)
      ++later[layout.position[edge.row] < layout.position[edge.column] ? edge.row : edge.column];
    CHECK(std::ranges::max(later) == 1);
  }
}

TEST_CASE("a stencil is cut into chained slices, on one thread or several, and other graphs are not") {
  const auto chained_share = [](const Matrix& a, int threads) {
    const Layout layout(csr_of(a), Ordering::threaded, {.threads = threads});
    double rows = 0;
    for (const Run& run : layout.runs) rows += run.kind == UnitKind::chained ? run.units * slice_rows : 0;
    return rows / a.size();
  };
  CHECK(chained_share(ragged_stencil(23, 40), 1) > 0.8);
  CHECK(chained_share(ragged_stencil(101, 150), 3) > 0.8);
  CHECK(chained_share(irregular_graph(3000), 1) == 0);
}

TEST_CASE("hubs and chains are not padded, and small matrices start no threads") {
  std::vector<Entry> edges;
  for (Index i = 1; i < 3000; ++i) edges.insert(edges.end(), {{i, i - 1, -1}, {i, 0, -1}});
  for (const Matrix& a : {with_diagonal(3000, edges, 2), irregular_graph(3000)}) {
    const Layout layout(csr_of(a), Ordering::natural, {.threads = 8});
    CHECK(layout.slots < 1.5 * csr_of(a).entries());
    CHECK(layout.threads == 1);
  }
}

TEMPLATE_TEST_CASE("vectors enter and leave the layout", "", float, double) {
  in_every_setting([](const Setting& setting) {
    BenchTop<TestType> top(setting);
    const BenchTop<double> host(setting);
    const Numbers r = top.random();
    const Numbers x = top.random();
    auto inside = top.poison();
    auto out = host.poison();
    top.sliced.import_vector(host.upload(r).data(), 4, inside.data());
    Numbers expected(r.size());
    for (Index p = 0; p < top.layout.size; ++p) expected[p] = 4 * r[top.layout.order[p]];
    CHECK(top.same(inside, expected));
    top.sliced.add_solution(inside.data(), 4, host.upload(x).data(), out.data());
    expected = x + r;
    CHECK(relative_error(out.download(), {&expected[0], r.size()}) < top.tolerance);
    top.layout.run(Fill<double>{{}, 3, out.data()});
    CHECK(host.same(out, Numbers(3, r.size())));
  });
}

TEMPLATE_TEST_CASE("the message pass is the textbook's", "", float, double) {
  using T = TestType;
  in_every_setting([](const Setting& setting) {
    PassBenchTop<T> top(setting);
    auto w = top.poison();
    auto excess = top.poison();
    auto replaced = top.upload_state(-1.0);
    const T* diagonal = top.sliced.diagonal.data();
    top.layout.run(Precisions<T>{{}, top.m.a, diagonal, 1, 0, w.data(), excess.data(), replaced.data()});
    CHECK(top.same(w, 1.0 / top.p));
    CHECK(top.same(excess, top.p - top.diagonal));
    CHECK(replaced.get(0) == 0);
    top.layout.run(Precisions<T>{{}, top.m.a, diagonal, 1, 2, w.data(), excess.data(), replaced.data()});
    CHECK(top.same(w, 1.0 / top.diagonal));
    CHECK(replaced.get(0) == top.layout.size);
    auto defect = top.upload(top.p);
    top.layout.run(DiagonalDefect<T>{{}, diagonal, top.m.w, excess.data(), defect.data()});
    CHECK(top.same(defect, top.diagonal));

    const Numbers r = top.random();
    auto y = top.poison();
    auto x = top.poison();
    top.layout.run(SendForward<T>{{}, top.m, top.upload(r).data(), y.data()});
    CHECK(top.same(y, top.forward(top.p, r)));
    top.layout.run(SubstituteBack<T>{{}, top.m, y.data(), x.data()});
    CHECK(top.same(x, top.pass(r)));
  });
}

TEMPLATE_TEST_CASE("the smoothing of a cycle is the textbook's", "", float, double) {
  using T = TestType;
  in_every_setting([](const Setting& setting) {
    PassBenchTop<T> top(setting);
    const Numbers r = top.random();
    auto y = top.upload(top.forward(top.p, r));
    auto x = top.poison();
    auto t = top.poison();
    top.layout.run(SubstituteAndKeep<T>{{}, top.m, y.data(), x.data()});
    top.layout.run(PassResidual<T>{{}, top.m, y.data(), x.data(), t.data()});
    CHECK(top.same(x, top.pass(r)));
    if (top.layout.size > 3) CHECK(top.same(t, r - top.times(top.pass(r))));  // On a tree it is all rounding.

    const Numbers guess = top.random();
    x = top.upload(guess);
    top.layout.run(SendFromGuess<T>{{}, top.m, top.upload(r).data(), x.data(), t.data(), y.data()});
    top.layout.run(SubstituteBack<T>{{}, top.m, y.data(), x.data()});
    CHECK(top.same(x, guess + top.pass(r - top.times(guess))));
  });
}

TEMPLATE_TEST_CASE("the transfers between levels are the textbook's", "", float, double) {
  using T = TestType;
  in_every_setting([](const Setting& setting) {
    BenchTop<T> top(setting);
    const Index n = top.layout.size;
    const Numbers u = top.random();
    const Numbers v = top.random();
    Dice dice(3);
    Vector<Index> index(2 * n);
    for (Index& i : index) i = dice.below(n + 1);
    const auto picked = [&](Index first) {
      Numbers values(n);
      for (Index i = 0; i < n; ++i) values[i] = index[first + i] < n ? u[index[first + i]] : 0;
      return values;
    };
    const Mirror<Index> members(*top.layout.backend, index);
    auto out = top.upload(v);
    top.layout.run(Prolong<T>{{}, members.data(), top.upload(u).data(), out.data()});
    CHECK(top.same(out, v + picked(0)));
    top.layout.run(Restrict<T>{{}, members.data(), n, 2, top.upload(u).data(), out.data()});
    CHECK(top.same(out, picked(0) + picked(n)));

    constexpr Index small = 37;
    Numbers inverse(small * small);
    for (Index i = 0; i < small; ++i) {
      for (Index j = 0; j <= i; ++j) inverse[i * small + j] = inverse[j * small + i] = dice.real(-1, 1);
    }
    const Numbers r(dice.vector(small).data(), small);
    Numbers product(small);
    for (Index i = 0; i < small; ++i) product[i] = dot(inverse[std::slice(i, small, small)], r);
    auto x = top.upload(r);
    top.layout.backend->run(
        {.size = small},
        DenseProduct<T>{{}, top.upload(inverse).data(), small, top.upload(r).data(), x.data()});
    CHECK(top.same(x, product));
  });
}

TEMPLATE_TEST_CASE("Eisenstat's form gives the iterates of preconditioned CG", "", float, double) {
  using T = TestType;
  const bool with_constant = GENERATE(false, true);
  in_every_setting([=](const Setting& setting) {
    PassBenchTop<T> top(setting);
    if (top.layout.size <= 3) return;  // The first step is exact.
    auto v = top.poison();
    top.layout.run(ConstantDirection<T>{{}, top.m, v.data()});
    const double inverse_energy = with_constant ? 1 / top.times(Numbers(1, top.layout.size)).sum() : 0;
    const ConstantMode<T> constant{with_constant ? v.data() : nullptr, inverse_energy};
    const auto precondition = [&](const Numbers& b) -> Numbers {
      return top.pass(b) + inverse_energy * b.sum();
    };
    Numbers r = top.random() + 0.5;
    Numbers x(0.0, r.size());
    Numbers p = precondition(r);
    auto s = top.upload(r);
    auto d = top.upload(x);
    auto work = top.poison();
    auto e = top.poison();
    auto state = top.upload_state(CgState{});
    top.layout.run(EisenstatStart<T>{{}, top.m, s.data(), e.data(), false, state.data(), constant});
    for (int step = 0; step < 2; ++step) {
      top.layout.run(
          EisenstatDirection<T>{{}, top.m, s.data(), d.data(), work.data(), state.data(), constant});
      top.layout.run(
          EisenstatUpdate<T>{{}, top.m, d.data(), work.data(), e.data(), s.data(), state.data(), constant});
      const Numbers ap = top.times(p) + top.defect * p;
      const double rho = dot(r, precondition(r));
      x += rho / dot(p, ap) * p;
      r -= rho / dot(p, ap) * ap;
      p = precondition(r) + dot(r, precondition(r)) / rho * p;
      CHECK(top.same(e, x));
      CHECK(state.get(0).scaled == top.about(dot(top.forward(top.p, r), top.forward(top.p, r))));
      CHECK(state.get(0).scaled_terms == top.about(dot(x, x)));
    }
  });
}

TEMPLATE_TEST_CASE("flexible CG and the coarse steps are the textbook's", "", float, double) {
  using T = TestType;
  in_every_setting([](const Setting& setting) {
    PassBenchTop<T> top(setting);
    const Numbers r = top.random();
    const Numbers z = top.pass(r);
    const Numbers az = top.times(z) + top.defect * z;
    const Numbers old_p = top.random();
    const Numbers old_ap = top.times(old_p);
    const double beta = -dot(z, old_ap) / dot(old_p, old_ap);
    const double alpha = dot(z, r) / (dot(z, az) + beta * dot(z, old_ap));

    auto residual = top.upload(r);
    auto y = top.upload(top.forward(top.p, r));
    auto z_array = top.upload(z);
    auto p = top.upload(old_p);
    auto ap = top.upload(old_ap);
    auto x = top.poison();
    auto state = top.upload_state(CgState{.curvature = dot(old_p, old_ap), .plain = dot(r, r)});
    top.layout.run(FlexibleStart<T>{{}, top.m.w, residual.data(), x.data(), true, state.data()});
    CHECK(state.get(0).scaled == top.about(dot(r / top.p, r / top.p)));
    top.layout.run(FlexibleProduct<T>{{},
                                      top.m,
                                      y.data(),
                                      z_array.data(),
                                      residual.data(),
                                      ap.data(),
                                      y.data(),
                                      state.data(),
                                      state.data()});
    CHECK(top.same(y, az));
    top.layout.run(FlexibleUpdate<T>{
        {}, top.m.w, z_array.data(), y.data(), p.data(), ap.data(), x.data(), residual.data(), state.data()});
    const Numbers next = r - alpha * (az + beta * old_ap);
    CHECK(top.same(x, alpha * (z + beta * old_p)));
    CHECK(state.get(0).plain == top.about(dot(next, next)));

    const auto first = top.upload_state(CgState{.alpha = 2});
    const auto second = top.upload_state(CgState{.alpha = 3, .beta = 5});
    residual = top.upload(r);
    top.layout.run(FirstCoarseStep<T>{{}, top.upload(old_ap).data(), residual.data(), first.data()});
    top.layout.run(
        SecondCoarseStep<T>{{}, top.upload(old_p).data(), z_array.data(), first.data(), second.data()});
    CHECK(top.same(residual, r - 2.0 * old_ap));
    CHECK(top.same(z_array, 2.0 * old_p + 3.0 * (z + 5.0 * old_p)));
  });
}

TEST_CASE("a step of Jacobi-preconditioned CG is the textbook's") {
  in_every_setting([](const Setting& setting) {
    BenchTop<double> top(setting);
    const Numbers r = top.random();
    const Numbers old = top.random();
    const Numbers direction = r / top.diagonal + 0.5 * old;
    const double alpha = 3 / dot(direction, top.times(direction));
    const Numbers next = r - alpha * top.times(direction);
    const auto w = top.upload(1.0 / top.diagonal);
    auto residual = top.upload(r);
    auto p = top.upload(old);
    auto x = top.upload(old);
    auto ap = top.poison();
    auto state = top.upload_state(CgState{.beta = 0.5, .rho = 3});
    top.layout.run(CgDirection{{}, w.data(), residual.data(), p.data(), state.data()});
    top.layout.run(CgProduct{
        {}, top.sliced.values.data(), top.sliced.diagonal.data(), p.data(), ap.data(), state.data()});
    top.layout.run(CgUpdate{{}, w.data(), p.data(), ap.data(), x.data(), residual.data(), state.data()});
    CHECK(top.same(x, old + alpha * direction));
    CHECK(top.same(residual, next));
    CHECK(state.get(0).beta == top.about(dot(next, next / top.diagonal) / 3));
  });
}

TEST_CASE("two steps of MINRES minimise the residual over their Krylov space") {
  in_every_setting([](const Setting& setting) {
    BenchTop<double> top(setting);
    const Numbers r = top.random();
    const Numbers w = 1.0 / top.diagonal;
    const Numbers zero(0.0, r.size());
    const auto weights = top.upload(w);
    std::array lanczos{top.upload(r), top.upload(zero)};
    std::array d{top.upload(zero), top.upload(zero)};
    auto z = top.upload(zero);
    auto x = top.upload(zero);
    auto state = top.upload_state(MinresState{});
    for (const int next : {0, 1, 0}) {
      if (state.get(0).beta != 0) {
        top.layout.run(MinresProduct{{},
                                     top.sliced.values.data(),
                                     top.sliced.diagonal.data(),
                                     z.data(),
                                     lanczos[next].data(),
                                     state.data()});
      }
      top.layout.run(MinresOrthogonalise{
          {}, weights.data(), lanczos[1 - next].data(), lanczos[next].data(), state.data()});
      top.layout.run(MinresUpdate{{},
                                  weights.data(),
                                  lanczos[next].data(),
                                  d[1 - next].data(),
                                  d[next].data(),
                                  z.data(),
                                  x.data(),
                                  state.data()});
    }
    const Numbers u = w * r;
    const Numbers au = top.times(u);
    const double overlap = dot(top.times(w * au), w * au) / dot(au, w * au);
    const Numbers v = w * au - overlap * u;
    const Numbers av = top.times(v);
    CHECK(top.same(x, dot(au, w * r) / dot(au, w * au) * u + dot(av, w * r) / dot(av, w * av) * v));
  });
}

TEST_CASE("the true residual is the textbook's, and compensation recovers what cancels") {
  in_every_setting([](const Setting& setting) {
    BenchTop<double> top(setting);
    const Backend& backend = *top.layout.backend;
    const Csr a = csr_of(setting.matrix);
    const Mirror<Index> start(backend, a.start, a.size + 1);
    const Mirror<Index> column(backend, a.column, a.entries());
    const Mirror<double> value(backend, a.value, a.entries());
    const Mirror<double> diagonal(backend, a.diagonal, a.size);
    const Numbers x = top.random() / 3.0;  // Fills every digit.
    const Numbers weight = top.random();
    std::vector<long double> product(a.size);
    for (const Entry& entry : entries_of(setting.matrix))
      product[entry.row] += static_cast<long double>(entry.value) * x[entry.column];
    for (const bool compensated : {false, true}) {
      Numbers b = compensated ? Numbers(0.0, x.size()) : top.random();
      Numbers expected(a.size);
      for (Index i = 0; i < a.size; ++i) {
        b[i] += static_cast<double>(product[i]);
        expected[i] = static_cast<double>(b[i] - product[i]);
      }
      auto r = top.poison();
      auto sums = top.upload_state(ResidualSums{});
      top.layout.run(TrueResidual{{},
                                  {a.size, start.data(), column.data(), value.data(), diagonal.data()},
                                  {},
                                  top.upload(weight).data(),
                                  top.upload(b).data(),
                                  top.upload(x).data(),
                                  r.data(),
                                  1,
                                  2,
                                  compensated,
                                  sums.data()});
      // A compensated residual is here b's rounding error, which long double knows to a few digits.
      const double accuracy = compensated ? 0.05 : 1e-12;
      CHECK(relative_error(r.download(), {&expected[0], expected.size()}) < accuracy);
      CHECK(sums.get(0).scaled == Approx(4 * dot(expected * weight, expected * weight)).epsilon(accuracy));
    }
  });
}

}  // namespace
}  // namespace gabp::test
