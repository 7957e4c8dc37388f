// C++: state estimation on a power network, kept up to date while its measurements change.
//
// The state is a voltage angle θ at each bus. A meter on each line reads the flow B_ij (θ_i − θ_j), and a
// phasor unit at every fifth bus reads θ_i. The estimate solves HᵀWH θ = HᵀWz, in which a measurement has
// only a few entries, and a new reading moves the estimate only near its meter.
#include <cmath>
#include <cstdio>
#include <gabp/generate.hpp>
#include <gabp/local.hpp>
#include <stdexcept>
#include <vector>

using gabp::Index;

constexpr double flow_noise = 0.02;    // Standard deviations, per unit
constexpr double angle_noise = 0.002;  // and in radians.

struct Meter {
  Index from;
  Index to;
  double susceptance;
  double reading;

  [[nodiscard]] double weight() const { return std::pow(susceptance / flow_noise, 2); }  // In HᵀWH.
  [[nodiscard]] double pull() const { return weight() * reading / susceptance; }         // In HᵀWz.
  [[nodiscard]] double flow(std::span<const double> angle) const {
    return susceptance * (angle[from] - angle[to]);
  }
};

/// Adds a meter to the equations, or with sign −1 takes it out.
void count(gabp::LocalSolver& estimator, const Meter& meter, double sign) {
  estimator.connect(meter.from, meter.to, sign * meter.weight());
  estimator.add_b(meter.from, sign * meter.pull());
  estimator.add_b(meter.to, -sign * meter.pull());
}

void estimate(gabp::LocalSolver& estimator, const char* event, const Meter& watched) {
  const gabp::Update update = estimator.solve();
  if (!update.success) throw std::runtime_error("the estimate failed");
  std::printf("%-32s flow %8.4f   %6d buses touched in %.3f ms\n", event, watched.flow(estimator.x()),
              update.touched, 1e3 * (update.setup_seconds + update.solve_seconds));
}

int main() try {
  const gabp::Matrix network = gabp::generate("power_grid", 100'000);
  const Index buses = network.size();
  std::vector<double> angle = gabp::normal_vector(buses, 1);
  for (double& value : angle) value *= 0.05;
  const std::vector<double> noise = gabp::normal_vector(network.nonzeros(), 2);

  const std::vector<gabp::Entry> no_entries;
  gabp::LocalSolver estimator(gabp::Matrix::from_entries(buses, no_entries), std::vector<double>(buses));
  std::vector<Meter> meters;
  for (Index i = 0; i < buses; ++i) {
    if (i % 5 == 0) {
      estimator.add_a(i, i, 1 / (angle_noise * angle_noise));
      estimator.add_b(i, (angle[i] + angle_noise * noise[i]) / (angle_noise * angle_noise));
    }
    for (Index k = network.row_start()[i]; k < network.row_start()[i + 1]; ++k) {
      if (network.columns()[k] > i) continue;
      Meter& meter = meters.emplace_back(Meter{i, network.columns()[k], 5.0 + k % 7, 0});
      meter.reading = meter.flow(angle) + flow_noise * noise[buses + k];
      count(estimator, meter, 1);
    }
  }
  Meter& meter = meters[meters.size() / 2];
  std::printf("The true flow from bus %d to bus %d is %.4f.\n", meter.from, meter.to, meter.flow(angle));
  estimate(estimator, "All measurements:", meter);
  const double first_flow = meter.flow(estimator.x());

  count(estimator, meter, -1);
  meter.reading += 0.5;
  count(estimator, meter, 1);
  estimate(estimator, "Its meter reads 0.5 too much:", meter);

  count(estimator, meter, -1);
  estimate(estimator, "The meter is left out:", meter);

  meter.reading -= 0.5;
  count(estimator, meter, 1);
  estimate(estimator, "The meter is repaired:", meter);
  return std::abs(meter.flow(estimator.x()) - first_flow) < 1e-4 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
