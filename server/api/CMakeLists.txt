find_package(Boost REQUIRED)

understudy_library(api PUBLIC understudy_live PRIVATE Boost::headers OpenSSL::SSL understudy_console gRPC::grpc)
target_precompile_headers(understudy_api REUSE_FROM understudy_wire)

# Nothing refers to these by name, so a static library would drop them. Reflection needs Health's messages to let
# tools such as grpcurl call it.
add_library(understudy_health OBJECT)
understudy_generate(understudy_health /usr/share/grpc-proto WITHOUT_STUBS grpc/health/v1/health.proto)
target_link_libraries(understudy_health PRIVATE protobuf::libprotobuf)
target_link_libraries(understudy_api PRIVATE $<TARGET_OBJECTS:understudy_health> gRPC::grpc++_reflection)
