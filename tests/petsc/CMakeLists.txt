if(NOT GABP_BUILD_PETSC)
  return()
endif()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

add_executable(test_petsc ksp.cpp pc.cpp world.cpp)
gabp_target_settings(test_petsc)
target_compile_options(test_petsc PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(test_petsc PRIVATE gabp_test_main gabp_with_petsc)
add_dependencies(petsc test_petsc)

# Open MPI reads these: any user, more ranks than cores, and shared memory alone. The C library fills new
# memory with noise, so that a rank which sends what it never wrote shows.
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
                OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
                OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MALLOC_PERTURB_=165
                "PETSC_OPTIONS=-dll_append $<TARGET_FILE:gabp_petsc>")
foreach(ranks 1 2 4)
  set(mpirun ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
  add_test(NAME petsc_${ranks} COMMAND ${mpirun} $<TARGET_FILE:test_petsc> --order decl)
  add_test(NAME petsc_examples_${ranks} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR} ${mpirun})
  # A rank that waits for the others in vain would otherwise wait for ever.
  set_tests_properties(petsc_${ranks} petsc_examples_${ranks} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endforeach()
