#include "solver/courses.hpp"

#include "methods/reduction/blocks.hpp"
#include "methods/reduction/marginalisation.hpp"
#include "sparse/shape.hpp"

namespace gabp {

namespace {

/// The border of a small grid has three neighbours, which makes many rows short and few of them chains.
bool has_many_chain_rows(const Csr& a) {
  Index count = 0;
  for (Index i = 0; i < a.size; ++i) count += a.degree(i) <= 2 ? 1 : 0;
  return count > a.size / 10;
}

}  // namespace

Course Courses::iterative(Method method) const {
  const Facts& facts = problem->prepared_facts();
  Course course{.method = method, .single_precision = suits_float(problem->prepared().nonzeros(), facts)};
  if (asked == Method::automatic && suits_marginalising(facts))
    course.marginalise = neighbours_to_marginalise(method != Method::gabp_cg);
  if (course.marginalise == 2 && !has_many_chain_rows(problem->prepared())) course.marginalise = 0;
  return course;
}

Course Courses::on_expander() const {
  const Facts& facts = problem->prepared_facts();
  Course course = iterative(Method::gabp_cg);
  course.expander = true;
  // Sweeping the leaves first does most of what marginalising would, without copying the rest. It falls short
  // on long chains, and on small components that are nearly singular.
  if (on_host && facts.low_degree_rows < 0.6 * facts.size && facts.barely_held_rows < facts.size / 100)
    course.marginalise = 0;
  return course;
}

std::optional<Course> Courses::blocks() const {
  const Facts& facts = problem->prepared_facts();
  if (!on_host || facts.couplings() != Couplings::mixed || !has_strong_blocks(problem->prepared()))
    return std::nullopt;
  return Course{.method = Method::gabp_cg,
                .single_precision = suits_float(problem->prepared().nonzeros(), facts),
                .blocks = true};
}

Course Courses::exact() const {
  const bool definite = problem->facts().diagonal_sign() != 0 && !known_indefinite;
  return {.method = Method::junction_tree,
          .factorisation = definite ? Factorisation::cholesky : Factorisation::lu};
}

bool Courses::levels_could_help() const {
  return suits_regions(problem->prepared_facts()) && problem->facts().size >= smallest_for_levels;
}

Decision Courses::first() const {
  constexpr std::string_view named = "it was asked for";
  switch (asked) {
    case Method::automatic:
      return first_automatic();
    case Method::gabp_cg:
      return {blocks().value_or(iterative(asked)), named};
    case Method::gabp_multilevel:
      return {iterative(asked), named};
    case Method::junction_tree:
      if (!on_host)
        throw InputError("junction-tree runs only on the cpu device; use that, or the method auto");
      return {exact(), named};
    default:
      return {{asked}, named};
  }
}

Decision Courses::first_automatic() const {
  const Facts& facts = problem->prepared_facts();
  if (facts.diagonal_sign() == 0) {
    return {{Method::minres}, "the diagonal has zeros or both signs, so the matrix is not definite"};
  }
  const Course one_level = iterative(Method::gabp_cg);
  if (facts.size < smallest_for_levels) return {one_level, "the matrix is too small to repay more levels"};

  if (const auto band = on_host && !is_strong(facts) ? full_band_size(problem->prepared()) : std::nullopt) {
    if (band->entries > 3.0 * facts.size)
      return {exact(), "the matrix is a full band, which factorises with little fill"};
    return {{.method = Method::gabp_cg, .marginalise = 3},
            "the matrix is a narrow band, which marginalises from its ends"};
  }
  if (!suits_regions(facts)) return {one_level, "the couplings have mixed signs, so regions would not help"};
  if (facts.weakly_held_rows < facts.size / 10)
    return {one_level, "the diagonal is strong, so one level is enough"};
  if (looks_like_expander(problem->prepared()))
    return {on_expander(), "all variables are a few edges apart, so one level is enough"};
  return {iterative(Method::gabp_multilevel),
          "the diagonal is weak and the graph is wide, so errors are smooth"};
}

}  // namespace gabp
