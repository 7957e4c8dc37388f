// Residual-driven messages for the correction in A e = r, on a region that grows from the changed rows.
//
// Messages start at zero, so a variable that has not sent stays at e = 0. What a variable has not yet passed
// on, h_i − P_i e_i, is about its residual, and it sends when that is over its allowance. The region is swept
// in the order in which it grew, and only variables near the worst one send: the order of a heap would save
// no messages.
//
// The messages are GaBP's, which are exact on a tree, or else the variables send their means alone, with no
// precision. That is SOR: it converges on every definite matrix, and keeps nothing on the edges. Among many
// short loops it needs about as many messages as GaBP, at a fraction of the cost.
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

  /// Starts again from `seeds`. A row's urgency is what it holds over `allowance`, plain or scaled.
  void restart(std::span<const Index> seeds, Norms allowance, bool sends_means);
  /// Each variable whose urgency is over `threshold` sends. Returns false if that was cut short, by
  /// `work_limit` or because the region has outgrown GaBP.
  bool sweep(bool may_go_inwards, double threshold, double work_limit);
  /// x += e.
  void add_to(std::span<double> x) const;

  /// The seeds, and those that received a message.
  [[nodiscard]] std::span<const Index> variables() const { return std::span(variables_).first(size_); }
  [[nodiscard]] Method method() const { return sends_means_ ? Method::sor : Method::gabp_residual; }
  /// Of the messages since restart(), in matrix entries visited by SOR.
  [[nodiscard]] double work() const { return static_cast<double>(work_); }
  [[nodiscard]] double greatest_urgency() const;
  /// False after a zero pivot.
  [[nodiscard]] bool is_finite() const;
  /// These two concern the senders under GaBP.
  [[nodiscard]] bool is_dominant() const { return is_dominant_; }
  [[nodiscard]] bool has_outgrown_gabp() const;

 private:
  struct Member {
    const double* couplings;
    Index degree;
    Index first;  ///< Of its edges; 0 until it first sends.
    double step;  ///< ω_i / A_ii under SOR.
    double kept;  ///< 1 − ω_i.
    double mean;  ///< e_i when it last sent.
  };
  /// What GaBP needs besides.
  struct Prior {
    Gaussian unary;  ///< (A_ii, r_i).
    double pull;     ///< (Σ|A_ij| / |A_ii|)², at most 1.
  };
  struct Edge {
    Gaussian sent;
    Index reverse = 0;  ///< The edge back; 0, whose message is zero, until the receiver sends.
  };

  void make_room(std::size_t members, std::size_t edges);
  void read_new_rows(bool are_seeds);
  void widen(std::span<const Index> first_senders);
  void add_edges(Index member);
  void pair_edges(Index member);
  void send_mean(Index member);
  void send_beliefs(Index member, double relaxation);
  void send_from(std::span<const Index> senders, double relaxation);
  [[nodiscard]] double urgency(Index member) const { return std::abs(unsent_[member]) * weight_[member]; }
  [[nodiscard]] double loop_share() const;

  const EditableGraph* a_;
  const ResidualLedger* ledger_;
  Vector<Index> place_;  ///< By variable: its place among the members, or −1.

  Vector<Index> variables_;
  Vector<double> unsent_;  ///< h_i − P_i e_i.
  Vector<double> weight_;  ///< 1 / its allowance.
  Vector<Member> members_;
  Vector<Prior> priors_;
  Index size_ = 0;       ///< Members in use.
  Index rows_read_ = 0;  ///< Later members have only received.

  Vector<Index> receivers_;     ///< By edge: a member.
  Vector<Edge> edges_{Edge{}};  ///< Under GaBP.
  Index edges_used_ = 0;

  Index senders_ = 0;
  Index links_ = 0;           ///< Edges between two senders.
  bool is_dominant_ = true;   ///< In the senders' rows.
  bool has_one_sign_ = true;  ///< On their diagonal. Otherwise A is indefinite, and SOR may diverge.
  bool sends_means_ = false;
  Norms per_allowance_;
  std::int64_t work_ = 0;
};

}  // namespace gabp
