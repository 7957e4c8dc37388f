gabp_add_test(solver SOURCES awkward.cpp honesty.cpp reuse.cpp stopping.cpp LIBRARIES gabp::io)

find_package(SuiteSparse MODULE)
if(SuiteSparse_FOUND)
  gabp_add_test(against_cholmod SOURCES against_cholmod.cpp LIBRARIES gabp::io SuiteSparse::factorisations)
endif()
