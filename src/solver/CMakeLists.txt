target_sources(gabp PRIVATE courses.cpp exact_option.cpp local_solver.cpp marginal_options.cpp marginals.cpp
                            options.cpp planner.cpp problem.cpp result.cpp solver.cpp)
add_subdirectory(least_squares)
