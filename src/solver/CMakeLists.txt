target_sources(gabp PRIVATE options.cpp planner.cpp problem.cpp result.cpp solver.cpp)
