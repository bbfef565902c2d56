# understudy_library(NAME [PUBLIC dependency...] [PRIVATE dependency...])
# Makes the static library understudy_NAME from every source file in the current folder.
function(understudy_library name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_library(understudy_${name} STATIC ${sources})
  target_link_libraries(understudy_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  # Reading other libraries' headers is most of a small file's time. Folders from wire on reuse wire's instead.
  if(NOT name MATCHES "^(base|wire)$")
    target_precompile_headers(understudy_${name} REUSE_FROM understudy_base)
  endif()
endfunction()

# understudy_test(NAME dependency...)
# Makes the GoogleTest program NAME_test from every source file in the folder NAME below the current one.
function(understudy_test name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE understudy_testing ${ARGN})
  target_precompile_headers(${name}_test REUSE_FROM understudy_testing)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST)
endfunction()
