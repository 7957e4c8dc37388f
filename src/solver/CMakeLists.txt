target_sources(gabp PRIVATE courses.cpp options.cpp planner.cpp problem.cpp result.cpp solver.cpp)
