target_sources(gabp PRIVATE elasticity.cpp generate.cpp graphs.cpp grids.cpp mesh.cpp)
