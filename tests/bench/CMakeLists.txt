if(GABP_BUILD_BENCHMARKS)
  gabp_add_test(bench SOURCES test_bench.cpp LIBRARIES bench_side_by_side)
  add_test(NAME bench_command COMMAND gabp-bench mesh2d ${PROJECT_SOURCE_DIR}/matrices/poisson_p10.mtx
                                      --size 900 --repetitions 1 --solvers eigen-cg,gabp)
  add_test(NAME bench_repeated COMMAND gabp-bench-repeated --size 900 --steps 5 --repetitions 1)
endif()
