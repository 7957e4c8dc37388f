// Residual-driven GaBP for the correction in A e = r, on a region that grows from the changed rows.
//
// Messages start at zero, so a variable that has not sent stays at e = 0. What a variable has not yet passed
// on, h_i − P_i e_i, is about its residual, and it sends when that is over its allowance. The region is swept
// in the order in which it grew, and only variables near the worst one send: the order of a heap would save
// no messages. Where there are short loops the messages are over-relaxed, which halves their number.
//
// GaBP may diverge where rows are not dominant. Variables can then send their means alone, with no precision:
// that is SOR, which converges on every definite matrix.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "gabp/factor_graph.hpp"
#include "gabp/options.hpp"
#include "methods/local/residual_ledger.hpp"

namespace gabp {

/// Borrows the matrix and the ledger. Only the constructor's work depends on their size.
class Region {
 public:
  Region(const EditableGraph& a, const ResidualLedger& ledger);

  /// Passes messages from `seeds` until no row holds more than `allowance`, plain and scaled. Returns false
  /// at a zero pivot, or as soon as the work is on course to pass `budget`.
  bool spread(std::span<const Index> seeds, Norms allowance, double budget);
  /// The same by the other kind of message, which stays in use if it succeeds. Returns false at once if the
  /// rows of the failed spread() were dominant, since it would do no better.
  bool spread_otherwise(std::span<const Index> seeds, Norms allowance, double budget);
  /// x += e.
  void add_to(std::span<double> x) const;

  /// The seeds, and those that received a message.
  [[nodiscard]] std::span<const Index> variables() const { return std::span(variables_).first(size_); }
  [[nodiscard]] Method method() const { return sends_means_ ? Method::sor : Method::gabp_residual; }
  /// Of the latest spread(), in matrix entries visited.
  [[nodiscard]] double work() const { return static_cast<double>(work_); }

 private:
  struct Member {
    double unsent = 0;  ///< h_i − P_i e_i.
    double mean = 0;    ///< e_i when it last sent.
    double weight = 0;  ///< 1 / its allowance.
    Gaussian unary;     ///< (A_ii, r_i).
    const double* couplings = nullptr;
    Index degree = 0;
    Index first = 0;  ///< Of its edges; 0 until it first sends.
    double pull = 0;  ///< (Σ|A_ij| / |A_ii|)², at most 1.

    [[nodiscard]] double urgency() const { return std::abs(unsent) * weight; }
  };
  struct Edge {
    Gaussian sent;
    Index receiver = 0;  ///< A place in members_.
    Index reverse = 0;   ///< The edge back; 0, whose message is zero, until the receiver sends.
  };

  void restart(std::span<const Index> seeds);
  void make_room(std::size_t members, std::size_t edges);
  Index place_of(Index variable);
  void read_new_rows(bool are_seeds);
  void add_edges(Index member);
  bool send_from(Index member, double relaxation);
  bool sweep(bool may_go_inwards, double threshold, double work_limit);
  [[nodiscard]] double greatest_urgency() const;

  const EditableGraph* a_;
  const ResidualLedger* ledger_;
  Vector<Index> place_;  ///< By variable: its place in members_, or −1.
  std::vector<Index> variables_;
  Vector<Member> members_;
  Index size_ = 0;       ///< Members in use.
  Index rows_read_ = 0;  ///< Later members have only received.
  Vector<Edge> edges_;
  Index edges_used_ = 0;
  Index senders_ = 0;
  Index links_ = 0;          ///< Edges between two senders.
  bool is_dominant_ = true;  ///< In the senders' rows.
  bool sends_means_ = false;
  Norms per_allowance_;
  std::int64_t work_ = 0;
};

}  // namespace gabp
