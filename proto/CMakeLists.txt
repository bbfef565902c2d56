find_package(Protobuf REQUIRED GLOBAL)
find_package(gRPC CONFIG REQUIRED GLOBAL)

include(generate.cmake)

# The API. A target that links it can skip gRPC's and Protobuf's headers with
# target_precompile_headers(TARGET REUSE_FROM understudy_proto).
add_library(understudy_proto STATIC)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} understudy/v1/*.proto)
understudy_generate(understudy_proto ${CMAKE_CURRENT_SOURCE_DIR} ${files})
target_link_libraries(understudy_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)
target_precompile_headers(
  understudy_proto PRIVATE <google/protobuf/empty.pb.h> <google/protobuf/map_field_inl.h>
  <google/protobuf/timestamp.pb.h> <google/protobuf/wire_format.h> <grpcpp/grpcpp.h> <grpcpp/impl/codegen/proto_utils.h>
  <grpcpp/support/async_stream.h> <grpcpp/support/client_callback.h> <grpcpp/support/method_handler.h>
  <grpcpp/support/sync_stream.h>)
