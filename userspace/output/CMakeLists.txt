picket_library(output picket_schema deps::curl deps::protobuf deps::sqlite)

find_program(PICKET_PROTOC protoc REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/output/stored.pb.cc ${generated}/output/stored.pb.h
  COMMAND ${PICKET_PROTOC} --cpp_out=${generated} -I ${PROJECT_SOURCE_DIR}/userspace
          ${CMAKE_CURRENT_SOURCE_DIR}/stored.proto
  DEPENDS stored.proto)
add_custom_target(stored_proto DEPENDS ${generated}/output/stored.pb.h)
add_dependencies(generated_sources stored_proto)
add_dependencies(picket_output stored_proto)
target_sources(picket_output PRIVATE ${generated}/output/stored.pb.cc)
set_source_files_properties(${generated}/output/stored.pb.cc
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(picket_output SYSTEM PRIVATE ${generated})
