find_library(ONNX_LIBRARY onnx_proto REQUIRED)

understudy_library(wire PUBLIC understudy_cloning understudy_identification understudy_koopman understudy_proto
                               understudy_report understudy_study understudy_transfer PRIVATE ${ONNX_LIBRARY})

# What nearly every file includes, in this folder and in those that use it.
find_package(spdlog REQUIRED GLOBAL)
target_link_libraries(understudy_wire PRIVATE spdlog::spdlog)
target_precompile_headers(
  understudy_wire PRIVATE $<TARGET_PROPERTY:understudy_base,PRECOMPILE_HEADERS>
  $<TARGET_PROPERTY:understudy_proto,PRECOMPILE_HEADERS> <spdlog/spdlog.h> <model/scene.h> <recording/import.h>
  <symbolic/compiler.h> <understudy/v1/jobs.pb.h> <understudy/v1/report.pb.h>)
