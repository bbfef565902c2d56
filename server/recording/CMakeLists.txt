find_package(FastFloat REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(MATIO_LIBRARY matio REQUIRED)

understudy_library(recording PUBLIC understudy_model
                   PRIVATE FastFloat::fast_float ICU::uc ${CSV_LIBRARY} ${MATIO_LIBRARY})
target_precompile_headers(understudy_recording PRIVATE <absl/container/flat_hash_map.h> <absl/status/statusor.h>
                          <fmt/format.h> <algorithm> <functional> <map> <span>)
