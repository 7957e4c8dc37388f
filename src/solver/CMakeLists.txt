target_sources(gabp PRIVATE courses.cpp local_solver.cpp options.cpp planner.cpp problem.cpp result.cpp solver.cpp)
