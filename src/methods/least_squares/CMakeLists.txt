target_sources(gabp PRIVATE deflation.cpp dense_rows.cpp envelope.cpp objective.cpp observability.cpp qr.cpp rows_cg.cpp
                            weighted_rows.cpp)
if(GABP_WITH_SUITESPARSE AND SuiteSparse_FOUND)
  target_sources(gabp PRIVATE qr_suitesparse.cpp)
else()
  target_sources(gabp PRIVATE qr_eigen.cpp)
endif()

# Its exact products and sums must be rounded as they are written.
set_source_files_properties(objective.cpp TARGET_DIRECTORY gabp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
