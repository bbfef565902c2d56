find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(understudy ${sources})
target_include_directories(understudy PRIVATE ${PROJECT_SOURCE_DIR}/clients)
target_link_libraries(understudy PRIVATE understudy_proto CLI11::CLI11 fmt::fmt)
target_precompile_headers(understudy REUSE_FROM understudy_proto)
# The generated stubs' headers cost more than the files that include them, so those compile as one.
set_target_properties(understudy PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# CLI11 takes far longer to optimise than to run.
set_source_files_properties(command.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS UNDERSTUDY_VERSION="${PROJECT_VERSION}")
