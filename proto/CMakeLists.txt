find_package(Protobuf REQUIRED GLOBAL)
find_package(gRPC CONFIG REQUIRED GLOBAL)

# understudy_generate(TARGET ROOT file...)
# Adds to TARGET the messages, and the stubs of any services, of proto files that are named from the folder ROOT.
function(understudy_generate target root)
  set(out ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${out})
  foreach(file ${ARGN})
    string(REGEX REPLACE "\\.proto$" "" stem ${out}/${file})
    set(outputs ${stem}.pb.cc ${stem}.pb.h)
    set(stub_options "")
    file(STRINGS ${root}/${file} services REGEX "^service ")
    # Services that gRPC itself implements need only their messages.
    if(services AND NOT file MATCHES "^grpc/")
      list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
      set(stub_options --grpc_out=${out} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    endif()
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND protobuf::protoc -I${root} -I${PROJECT_SOURCE_DIR}/proto --cpp_out=${out} ${stub_options} ${root}/${file}
      DEPENDS ${root}/${file}
      VERBATIM)
    target_sources(${target} PRIVATE ${outputs})
  endforeach()
  target_include_directories(${target} SYSTEM PUBLIC ${out})
endfunction()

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
