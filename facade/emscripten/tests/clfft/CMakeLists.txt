# clFFT, built by its own CMake files, and its tests. `build` gives SOURCES, where they and their needs are unpacked.
cmake_minimum_required(VERSION 3.24)
project(clfft_in_the_browser C CXX)

set(CMAKE_CXX_STANDARD 14)
add_compile_options(-w)
foreach(part BUILD_SHARED_LIBS BUILD_LOADLIBRARIES BUILD_EXAMPLES BUILD64)
  set(${part} OFF CACHE BOOL "")
endforeach()
add_subdirectory(${SOURCES}/clfft/src clfft)
# It has a list of the systems that have dlopen.
set_source_files_properties(${SOURCES}/clfft/src/library/lifetime.cpp TARGET_DIRECTORY clFFT PROPERTIES COMPILE_DEFINITIONS __GNU__)

set(tests ${SOURCES}/clfft/src/tests)
set(gtest ${SOURCES}/googletest/googletest)
add_executable(clfft-tests main.cpp ${gtest}/src/gtest-all.cc ${tests}/../client/openCL.misc.cpp
  ${tests}/test_constants.cpp ${tests}/buffer_memory.cpp ${tests}/buffer.cpp ${tests}/unit_test.cpp
  ${tests}/accuracy_test_common.cpp ${tests}/accuracy_test_pow2.cpp ${tests}/accuracy_test_pow3.cpp)
target_include_directories(clfft-tests PRIVATE ${tests} ${tests}/../include ${CMAKE_BINARY_DIR}/clfft/include
  ${gtest} ${gtest}/include ${SOURCES}/fftw3/api ${SOURCES}/boost)
target_link_libraries(clfft-tests clFFT ${SOURCES}/fftw/libfftw.a)
target_link_options(clfft-tests PRIVATE -sEXPORT_ES6 -sEXIT_RUNTIME -sEXPORTED_RUNTIME_METHODS=FS,ENV)
