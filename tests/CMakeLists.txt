find_package(GTest REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(understudy_testing STATIC ${support_sources})
target_link_libraries(understudy_testing PUBLIC understudy_planning GTest::gmock GTest::gtest_main ${RAPIDCHECK_LIBRARY})
target_include_directories(understudy_testing PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(understudy_testing PUBLIC UNDERSTUDY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(understudy_testing PRIVATE <absl/container/flat_hash_map.h> <absl/status/statusor.h>
                          <Eigen/Core> <fmt/format.h> <gmock/gmock.h> <gtest/gtest.h>)
# Tests compile faster unoptimised; the code that they test is still optimised.
target_compile_options(understudy_testing PUBLIC -O0)

understudy_test(client understudy_client)
target_include_directories(client_test PRIVATE ${PROJECT_SOURCE_DIR}/clients)
understudy_test(live understudy_live)
# gRPC adds -pthread, which the precompiled headers were made without.
set_target_properties(client_test live_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON UNITY_BUILD ON)
understudy_test(assist understudy_assist)
understudy_test(identification understudy_identification)
understudy_test(model understudy_model)
understudy_test(recording understudy_recording ${MATIO_LIBRARY})
understudy_test(report understudy_report)
understudy_test(symbolic understudy_symbolic)
understudy_test(planning understudy_simulation)
understudy_test(learning understudy_learning)
understudy_test(transfer understudy_transfer)
understudy_test(simulation understudy_simulation)
