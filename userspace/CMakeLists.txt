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

foreach(folder ${layers})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
