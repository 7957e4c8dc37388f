gabp_add_test(check SOURCES dense_oracle.cpp papers.cpp properties.cpp LIBRARIES gabp::io)
