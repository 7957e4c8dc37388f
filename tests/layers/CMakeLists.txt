set(check -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} ${check})
add_test(NAME layers_refuse COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}/upward ${check})
set_tests_properties(layers_refuse PROPERTIES PASS_REGULAR_EXPRESSION "sparse/upward.inc includes kernels/rows.hpp")
