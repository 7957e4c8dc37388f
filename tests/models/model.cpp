#include "gabp/model.hpp"

#include "generate/random.hpp"
#include "models/dense.hpp"
#include "support/catch.hpp"

namespace gabp::test {
namespace {

using generators::Random;

Dense random_matrix(Random& random, int rows, int columns) {
  return {rows, columns, random.normals(static_cast<std::size_t>(rows) * columns)};
}

Dense random_covariance(Random& random, int size) {
  const Dense root = random_matrix(random, size, size);
  Dense covariance = root * root.t();
  for (int i = 0; i < size; ++i) covariance(i, i) += 1;
  return {size, size, covariance.flat()};
}

struct Gaussian {
  Dense mean;
  Dense covariance;
};

/// x' = F x + noise of covariance Q, and y = C x + noise of covariance R.
struct StateSpace {
  Dense f, q, c, r;
  Gaussian start;

  /// Kalman's filter, then Rauch, Tung and Striebel's backward pass.
  [[nodiscard]] std::vector<Gaussian> smooth(std::span<const double> y) const {
    const auto predict = [&](const Gaussian& x) {
      return Gaussian{f * x.mean, f * x.covariance * f.t() + q};
    };
    std::vector<Gaussian> states;
    for (std::size_t first = 0; first < y.size(); first += c.rows) {
      const auto [mean, p] = states.empty() ? start : predict(states.back());
      const Dense gain = p * c.t() * (c * p * c.t() + r).inverse();
      const Dense innovation = Dense(c.rows, 1, y.subspan(first, c.rows)) - c * mean;
      states.push_back({mean + gain * innovation, p - gain * c * p});
    }
    for (std::size_t t = states.size() - 1; t-- > 0;) {
      const Gaussian ahead = predict(states[t]);
      const Dense gain = states[t].covariance * f.t() * ahead.covariance.inverse();
      states[t] = {states[t].mean + gain * (states[t + 1].mean - ahead.mean),
                   states[t].covariance + gain * (states[t + 1].covariance - ahead.covariance) * gain.t()};
    }
    return states;
  }
};

/// Builds a model, and beside it the dense information form.
struct Twin {
  Twin(std::uint64_t seed, Index variables) : random(seed) {
    for (Index v = 0; v < variables; ++v) {
      model.add_variable(1 + random.below(3));
      start.push_back(start.back() + model.dimension(v));
    }
    precision = Dense(start.back(), start.back());
    information = Dense(start.back(), 1);
  }

  void measure(const std::vector<Index>& variables, int height, bool is_prior = false) {
    std::vector<int> unknowns;
    for (const Index v : variables) {
      for (int j = start[v]; j < start[v + 1]; ++j) unknowns.push_back(j);
    }
    const auto width = static_cast<int>(unknowns.size());
    const Dense jacobian = random_matrix(random, height, width);
    const Dense value = random_matrix(random, height, 1);
    const Dense covariance = random_covariance(random, height);
    Dense wide(height, start.back());
    for (int i = 0; i < height; ++i) {
      for (int j = 0; j < width; ++j) wide(i, unknowns[j]) += is_prior ? int{i == j} : jacobian(i, j);
    }
    precision = precision + wide.t() * covariance.inverse() * wide;
    information = information + wide.t() * covariance.inverse() * value;
    if (is_prior) {
      model.add_prior(variables[0], value.flat(), covariance.flat());
    } else {
      model.add({.variables = variables,
                 .jacobian = jacobian.flat(),
                 .value = value.flat(),
                 .covariance = covariance.flat()});
    }
  }

  Random random;
  Model model;
  std::vector<int> start{0};
  Dense precision{0, 0};
  Dense information{0, 0};
};

}  // namespace

TEST_CASE("a chain agrees with a Kalman smoother, also after its values change") {
  constexpr Index steps = 200;
  Random random(GENERATE(1, 2, 3));
  const StateSpace system{.f = {3, 3, std::vector<double>{1, 0.5, 0.125, 0, 1, 0.5, 0, 0, 0.9}},
                          .q = random_covariance(random, 3),
                          .c = random_matrix(random, 2, 3),
                          .r = random_covariance(random, 2),
                          .start = {random_matrix(random, 3, 1), random_covariance(random, 3)}};
  Measurements motion{
      .count = steps - 1, .value = std::vector<double>(3 * (steps - 1)), .covariance = system.q.flat()};
  Measurements sights{.count = steps,
                      .jacobian = system.c.flat(),
                      .value = random.normals(2 * steps),
                      .covariance = system.r.flat()};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 6; ++j)
      motion.jacobian.push_back(j < 3 ? -static_cast<double>(system.f(i, j)) : int{i + 3 == j});
  }
  for (Index t = 0; t < steps; ++t) {
    sights.variables.push_back(t);
    if (t > 0) motion.variables.insert(motion.variables.end(), {t - 1, t});
  }
  Model model;
  model.add_variables(steps, 3);
  model.add_prior(0, system.start.mean.flat(), system.start.covariance.flat());
  model.add(motion);
  const Index first_sight = model.add(sights);
  REQUIRE(first_sight == steps);

  for (int round = 0; round < 2; ++round) {
    const Beliefs beliefs = model.marginals();
    REQUIRE(beliefs.exact);
    const std::vector<Gaussian> smoothed = system.smooth(sights.value);
    double worst = 0;
    for (Index t = 0; t < steps; ++t) {
      worst = std::max({worst, distance(beliefs.mean(t), smoothed[t].mean.flat()),
                        distance(beliefs.covariance(t), smoothed[t].covariance.flat())});
    }
    CHECK(worst < 1e-10);
    CHECK(distance(model.solve().means, beliefs.means) < 1e-6);
    const std::span changed = std::span(sights.value).subspan(2 * 50, 2 * 20);
    for (double& value : changed) value += 5;
    model.set_values(first_sight + 50, changed);
  }
}

TEST_CASE("random trees and loopy graphs agree with a dense inverse") {
  for (std::uint64_t seed = 1; seed <= 24; ++seed) {
    CAPTURE(seed);
    const auto variables = static_cast<Index>(seed);
    Twin twin(seed, variables);
    Random& random = twin.random;
    for (Index v = 0; v < variables; ++v) {
      twin.measure({v}, twin.model.dimension(v), true);
      if (v > 0) twin.measure({v, random.below(v)}, 1 + random.below(3));
      if (seed % 2 == 0) twin.measure({random.below(variables), v, random.below(variables)}, 2);
    }
    double log_determinant = 0;
    const Dense covariance = twin.precision.inverse(&log_determinant);
    const Beliefs beliefs = twin.model.marginals();
    REQUIRE(beliefs.success);
    CHECK(distance(beliefs.means, (covariance * twin.information).flat()) < 1e-10);
    CHECK(beliefs.log_determinant == Approx(log_determinant).epsilon(0).margin(1e-10));
    for (Index v = 0; v < variables; ++v) {
      std::vector<double> block;
      for (int i = twin.start[v]; i < twin.start[v + 1]; ++i) {
        for (int j = twin.start[v]; j < twin.start[v + 1]; ++j)
          block.push_back(static_cast<double>(covariance(i, j)));
      }
      CHECK(distance(beliefs.covariance(v), block) < 1e-10);
    }
  }
}

TEST_CASE("measurements in bulk may each have their own jacobian and noise") {
  Model model;
  model.add_variables(2, 2);
  model.add(
      {.count = 2, .variables = {1, 0}, .value = {1, 2, 3, 4}, .covariance = {2, 1, 1, 2, 5, -1, -1, 1}});
  model.add_variables(2);
  model.add({.count = 2, .variables = {2, 3}, .jacobian = {2, 4}, .value = {1, 1}, .variance = {1, 4}});
  model.set_values(1, std::vector<double>{7, 8, 6});
  const Beliefs beliefs = model.marginals();
  CHECK(distance(beliefs.means, std::vector<double>{7, 8, 1, 2, 3, 0.25}) < 1e-12);
  CHECK(distance(beliefs.covariances, std::vector<double>{5, -1, -1, 1, 2, 1, 1, 2, 0.25, 0.25}) < 1e-12);
}

TEST_CASE("a model names an unobservable variable, and is solved once that is measured") {
  Model model;
  const Index level = model.add_variable();
  const Index place = model.add_variable(2);
  model.add_prior(level, {1}, {1});
  model.add({.variables = {level, place}, .jacobian = {1, 2, 3}, .value = {9}, .variance = {1}});
  for (const Beliefs& beliefs : {model.solve(), model.marginals()}) {
    CHECK(beliefs.status == Status::unobservable);
    CHECK(beliefs.undetermined == place);
    CHECK(beliefs.cause.find("of variable 1") != std::string::npos);
    CHECK_THROWS_AS(beliefs.mean(level), InputError);
  }
  model.add({.variables = {place}, .jacobian = {1, 0}, .value = {1}, .variance = {1}});
  const Beliefs beliefs = model.solve();
  CHECK(distance(beliefs.mean(place), std::vector<double>{1, 2}) < 1e-7);
  CHECK_THROWS_AS(beliefs.covariance(place), InputError);
  CHECK_THROWS_AS(beliefs.mean(2), InputError);
}

TEST_CASE("a bad measurement is refused with its number, and changes nothing") {
  Model model;
  model.add_variable(2);
  model.add_variable();
  model.add({.variables = {0, 1}, .value = {1, 2, 3}, .variance = {1}});
  const auto refusal = [&](const Measurements& bad, const std::string& expected) {
    std::string message;
    try {
      model.add(bad);
    } catch (const InputError& error) {
      message = error.what();
    }
    CHECK(message.substr(0, expected.size()) == expected);
  };
  const std::string its = "measurement 1: its ";
  refusal({.variables = {0}, .value = {0, 0}, .covariance = {1, 2, 2, 1}},
          its + "covariance is not positive definite");
  refusal({.variables = {0}, .value = {0, 0}, .covariance = {1, 1, 1, 1}},
          its + "covariance is not positive definite");
  refusal({.variables = {0}, .value = {0, 0}, .covariance = {2, 1, 0, 2}},
          its + "covariance is not symmetric");
  refusal({.variables = {0}, .value = {0, 0}, .covariance = {1, 1}}, its + "covariance must be 2 by 2");
  refusal({.variables = {0}, .value = {0, NAN}, .variance = {1}}, its + "value holds nan");
  refusal({.variables = {0}, .jacobian = {1, 2, 3}, .value = {0}, .variance = {1}},
          its + "jacobian must be 1 by 2");
  refusal({.variables = {0}, .value = {0}, .variance = {1}}, "measurement 1: it has 1 values for 2 unknowns");
  refusal({.variables = {1}, .value = {0}}, "measurement 1: give its noise");
  refusal({.count = 2, .variables = {1, 1}, .value = {0, 0}, .variance = {1, 0}},
          "measurement 2: its variance is 0");
  refusal({.count = 2, .variables = {1, 2}, .value = {0, 0}, .variance = {1}},
          "measurement 2: there is no variable 2");
  refusal({.count = 2, .variables = {1, 0}, .value = {0, 0}, .variance = {1}},
          "measurement 2: its variables have 2");
  CHECK_THROWS_AS(model.add_variable(0), InputError);
  CHECK_THROWS_AS(model.set_values(0, std::vector<double>{9, 9}), InputError);
  CHECK_THROWS_AS(model.set_values(0, std::vector<double>{9, 9, 9, 9}), InputError);
  CHECK(model.measurements() == 1);
  CHECK(distance(model.solve().means, std::vector<double>{1, 2, 3}) < 1e-12);
}

}  // namespace gabp::test
