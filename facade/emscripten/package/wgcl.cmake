# Makes find_package(OpenCL) find wgcl, even in a project that has a FindOpenCL.cmake of its own.
# It goes in CMAKE_PROJECT_TOP_LEVEL_INCLUDES, which needs CMake 3.24.

if(NOT EMSCRIPTEN)
  message(FATAL_ERROR "This wgcl is for Emscripten. Run cmake through emcmake, in an empty build folder.")
endif()

set(WGCL_ROOT "${CMAKE_CURRENT_LIST_DIR}")

function(wgcl_add_target)
  file(STRINGS "${WGCL_ROOT}/lib/link-flags.txt" flags)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${WGCL_ROOT}/lib/link-flags.txt")
  add_library(OpenCL::OpenCL STATIC IMPORTED GLOBAL)
  set_target_properties(OpenCL::OpenCL PROPERTIES
    IMPORTED_LOCATION "${WGCL_ROOT}/lib/libOpenCL.a"
    INTERFACE_INCLUDE_DIRECTORIES "${WGCL_ROOT}/include"
    INTERFACE_COMPILE_OPTIONS -fwasm-exceptions
    INTERFACE_LINK_OPTIONS
      "--js-library=${WGCL_ROOT}/lib/library.js;--extern-pre-js=${WGCL_ROOT}/lib/runtime.js;-fwasm-exceptions;${flags}")
endfunction()

macro(wgcl_provide method name)
  if("${name}" MATCHES "^(OpenCL|OPENCL)$")
    if(NOT TARGET OpenCL::OpenCL)
      wgcl_add_target()
    endif()
    # Older projects spell the variables in capitals.
    foreach(wgcl_prefix OpenCL OPENCL)
      set(${wgcl_prefix}_FOUND TRUE)
      set(${wgcl_prefix}_INCLUDE_DIR "${WGCL_ROOT}/include")
      set(${wgcl_prefix}_INCLUDE_DIRS "${WGCL_ROOT}/include")
      set(${wgcl_prefix}_LIBRARY OpenCL::OpenCL)
      set(${wgcl_prefix}_LIBRARIES OpenCL::OpenCL)
      set(${wgcl_prefix}_VERSION_STRING 3.0)
      set(${wgcl_prefix}_VERSION_MAJOR 3)
      set(${wgcl_prefix}_VERSION_MINOR 0)
    endforeach()
  endif()
endmacro()

cmake_language(SET_DEPENDENCY_PROVIDER wgcl_provide SUPPORTED_METHODS FIND_PACKAGE)
