picket_library(capture picket_base picket_schema)
target_include_directories(picket_capture PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(picket_capture PRIVATE sensor_skeleton refusal_skeleton deps::cap)
