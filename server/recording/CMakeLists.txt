find_package(FastFloat REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(MATIO_LIBRARY matio REQUIRED)

understudy_library(recording PUBLIC understudy_model
                   PRIVATE FastFloat::fast_float ICU::uc ${CSV_LIBRARY} ${MATIO_LIBRARY})
set_target_properties(understudy_recording PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
