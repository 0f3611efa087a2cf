find_program(PICKET_BPFTOOL bpftool PATHS /usr/sbin REQUIRED)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(PICKET_BPF_ARCH arm64 CACHE INTERNAL "")
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(PICKET_BPF_ARCH x86 CACHE INTERNAL "")
else()
  message(FATAL_ERROR "bpf/arch.h has no header for ${CMAKE_SYSTEM_PROCESSOR}")
endif()

# Compiles <name>.bpf.c of the current folder, and gives the library <name>_skeleton.
function(picket_bpf_skeleton name)
  set(folder ${PROJECT_BINARY_DIR}/generated)
  set(object ${folder}/${name}.bpf.o)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.bpf.c)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${folder}/${name}.skel.h
    COMMAND ${PICKET_CLANG} @${PROJECT_SOURCE_DIR}/bpf/compile_flags.txt
            -D__TARGET_ARCH_${PICKET_BPF_ARCH}
            $<$<BOOL:${PICKET_WERROR}>:-Werror> -I${PROJECT_SOURCE_DIR}/bpf
            -ffile-prefix-map=${PROJECT_SOURCE_DIR}=. -fdebug-compilation-dir=.
            -MD -MT ${folder}/${name}.skel.h -MF ${object}.d -c ${source} -o ${object}.full
    # Linking drops the DWARF and keeps the BTF.
    COMMAND ${PICKET_BPFTOOL} gen object ${object} ${object}.full
    COMMAND ${PICKET_BPFTOOL} gen skeleton ${object} name ${name}_bpf > ${folder}/${name}.skel.h
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMAND_EXPAND_LISTS
    COMMENT "Compiling ${name}.bpf.c")
  add_library(${name}_skeleton INTERFACE ${folder}/${name}.skel.h)
  target_include_directories(${name}_skeleton SYSTEM INTERFACE ${folder})
  target_link_libraries(${name}_skeleton INTERFACE deps::bpf)
  add_dependencies(generated_sources ${name}_skeleton)
endfunction()

picket_bpf_skeleton(sensor)
picket_bpf_skeleton(basic_sensor)
picket_bpf_skeleton(refusal)
