include(libraries.cmake)

# In order of dependence. A library may use only those before it; tests/check_layers.py holds the
# includes to what each one links.
set(layers
    base pack schema secrets signature engine findings capture agents process/inspect process
    protect format store output config sensor daemon audit audit/report workbench triage cli)

# Makes the current folder the library picket_<name>. The arguments are what it depends on.
function(picket_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc file/*.cc network/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(picket_${name} STATIC ${sources})
  target_include_directories(picket_${name} PUBLIC ${PROJECT_SOURCE_DIR}/userspace)
  target_link_libraries(picket_${name} PUBLIC ${ARGN})
  picket_share_headers(picket_${name})
endfunction()

find_program(PICKET_PROTOC protoc REQUIRED)

# Compiles <stem>.proto into picket_<name>.
function(picket_protobuf name stem)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  set(sources ${PROJECT_SOURCE_DIR}/userspace)
  add_custom_command(
    OUTPUT ${generated}/${stem}.pb.cc ${generated}/${stem}.pb.h
    COMMAND ${PICKET_PROTOC} --cpp_out=${generated} -I ${sources} ${sources}/${stem}.proto
    DEPENDS ${sources}/${stem}.proto)
  add_custom_target(${name}_proto DEPENDS ${generated}/${stem}.pb.h)
  add_dependencies(generated_sources ${name}_proto)
  add_dependencies(picket_${name} ${name}_proto)
  target_sources(picket_${name} PRIVATE ${generated}/${stem}.pb.cc)
  set_source_files_properties(${generated}/${stem}.pb.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(picket_${name} SYSTEM PRIVATE ${generated})
endfunction()

foreach(folder ${layers})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
