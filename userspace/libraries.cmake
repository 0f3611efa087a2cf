# Third-party libraries, as the targets deps::<name>.

function(picket_dependency name)
  add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
  foreach(library ${ARGN})
    find_library(PICKET_LIB_${library} ${library} REQUIRED)
    list(APPEND paths ${PICKET_LIB_${library}})
  endforeach()
  target_link_libraries(deps::${name} INTERFACE "$<LINK_GROUP:RESCAN,${paths}>")
endfunction()

# Sonames of these differ between distributions, so their archives are linked.
find_library(PICKET_ABSL_BASE libabsl_base.a REQUIRED)
cmake_path(GET PICKET_ABSL_BASE PARENT_PATH absl_folder)
file(GLOB absl_archives RELATIVE ${absl_folder} ${absl_folder}/libabsl_*.a)
list(FILTER absl_archives EXCLUDE REGEX "flags|test")
picket_dependency(absl ${absl_archives})
picket_dependency(protobuf libprotobuf-lite.a)
picket_dependency(re2 libre2.a)
picket_dependency(vectorscan libhs.a)
picket_dependency(yaml libyaml-cpp.a)

picket_dependency(bpf bpf)
picket_dependency(cap cap)
picket_dependency(crypto crypto)
picket_dependency(curl curl)
picket_dependency(simdjson simdjson)
picket_dependency(sqlite sqlite3)
picket_dependency(systemd systemd)
