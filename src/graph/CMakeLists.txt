target_sources(gabp PRIVATE editable_graph.cpp factor_graph.cpp measured_rows.cpp messages.cpp traversal.cpp)
