gabp_add_test(local SOURCES updates.cpp LIBRARIES gabp::io)
