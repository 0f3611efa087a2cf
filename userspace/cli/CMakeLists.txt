picket_library(cli picket_audit picket_engine picket_output picket_process picket_service deps::cap)

add_executable(picket main.cc)
target_link_libraries(picket picket_cli)
set_target_properties(picket PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
