target_sources(gabp PRIVATE
  courses.cpp
  local_solver.cpp
  options.cpp
  planner.cpp
  problem.cpp
  result.cpp
  solver.cpp
  marginals/exact_option.cpp
  marginals/marginal_options.cpp
  marginals/marginals.cpp)
add_subdirectory(least_squares)
