# The robot library, understudy::client. It builds as a part of the whole project, or alone with only gRPC and Protobuf.
cmake_minimum_required(VERSION 3.21)
if(NOT TARGET understudy_proto)
  project(understudy-client VERSION 0.1.0 LANGUAGES C CXX)
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
add_library(understudy_client STATIC ${sources})
add_library(understudy::client ALIAS understudy_client)
target_compile_features(understudy_client PUBLIC cxx_std_17)
target_include_directories(understudy_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:include>)

if(TARGET understudy_proto)
  target_link_libraries(understudy_client PUBLIC understudy_proto)
  target_precompile_headers(understudy_client REUSE_FROM understudy_proto)
  # The generated stub's header costs more than the files that include it, so those compile as one.
  set_target_properties(understudy_client PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  return()
endif()

find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
get_filename_component(protos ../../proto ABSOLUTE)
include(${protos}/generate.cmake)
set(messages common execution plants recordings scenes)
list(TRANSFORM messages REPLACE ".+" "understudy/v1/\\0.proto")
understudy_generate(understudy_client ${protos} understudy/v1/control.proto WITHOUT_STUBS ${messages})
target_link_libraries(understudy_client PUBLIC gRPC::grpc++ protobuf::libprotobuf)
set_target_properties(understudy_client PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(understudy-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS understudy_client EXPORT understudy-targets ARCHIVE DESTINATION lib)
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/generated/ DESTINATION include FILES_MATCHING PATTERN *.h)
install(EXPORT understudy-targets NAMESPACE understudy:: DESTINATION lib/cmake/understudy)
install(FILES understudy-config.cmake ${PROJECT_BINARY_DIR}/understudy-config-version.cmake
        DESTINATION lib/cmake/understudy)
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
