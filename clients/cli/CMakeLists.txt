find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(understudy ${sources})
target_include_directories(understudy PRIVATE ${PROJECT_SOURCE_DIR}/clients ${PROJECT_SOURCE_DIR}/clients/cpp/include)

# gRPC, Protobuf and Abseil are linked statically: loading their fifty shared libraries takes longer than all the rest
# of a small plan. So our libraries are named by their files, which leaves their own shared libraries out.
find_library(GRPC_ARCHIVE libgrpc.a REQUIRED)
cmake_path(GET GRPC_ARCHIVE PARENT_PATH folder)
file(GLOB archives ${folder}/libabsl_*.a)
foreach(name grpc++ grpc gpr upb address_sorting protobuf re2)
  list(APPEND archives ${folder}/lib${name}.a)
endforeach()
add_dependencies(understudy understudy_client)
target_compile_options(understudy PRIVATE -pthread)
target_include_directories(understudy SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(understudy PRIVATE $<TARGET_FILE:understudy_client> $<TARGET_FILE:understudy_proto>
                                         "$<LINK_GROUP:RESCAN,${archives}>" ssl crypto cares z CLI11::CLI11 fmt::fmt)

target_precompile_headers(understudy REUSE_FROM understudy_proto)
# The generated stubs' headers cost more than the files that include them, so those compile as one.
set_target_properties(understudy PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# CLI11 is slow to compile, and gains nothing from more than the least optimisation.
set_source_files_properties(command.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_OPTIONS -O1 COMPILE_DEFINITIONS UNDERSTUDY_VERSION="${PROJECT_VERSION}")
